find_package(GTest REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
include(GoogleTest)

add_library(qt-test-main OBJECT support/QtMain.cpp)
target_link_libraries(qt-test-main PUBLIC client ui Qt6::Test GTest::gmock)

function(add_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;LIBRARIES")
    file(GLOB sources CONFIGURE_DEPENDS ${given_SOURCES})
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE ${given_LIBRARIES})
    target_compile_definitions(${name} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
    # Tests are quick to run and slow to optimise.
    target_compile_options(${name} PRIVATE -O0)
    add_dependencies(${name} programs)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

set(REAL_TRACES ${PROJECT_SOURCE_DIR}/../shared/traces CACHE PATH
    "Other tools' traces with their expected.json; the test that reads them skips without")
add_test_program(core-tests SOURCES core/*.cpp LIBRARIES core SQLite3::SQLite3 GTest::gmock_main)
target_compile_definitions(core-tests PRIVATE REAL_TRACES="${REAL_TRACES}")
add_test_program(app-tests SOURCES app/*.cpp ui/*.cpp LIBRARIES qt-test-main)
add_test_program(workspace-tests SOURCES workspace/*.cpp LIBRARIES workspace GTest::gmock)
target_compile_definitions(workspace-tests PRIVATE
    RECORDINGS="${PROJECT_SOURCE_DIR}/resources/recordings")
add_executable(chart-benchmark benchmarks/ChartBenchmark.cpp)
target_link_libraries(chart-benchmark PRIVATE client ui)
add_executable(import-benchmark benchmarks/ImportBenchmark.cpp)
target_link_libraries(import-benchmark PRIVATE core SQLite3::SQLite3 simdjson::simdjson)
add_executable(streamscope-prediction-benchmark benchmarks/PredictionBenchmark.cpp)
target_link_libraries(streamscope-prediction-benchmark PRIVATE client CLI11::CLI11)

# Every build compiles and lints it; `packaging/dev fuzz` links it with libFuzzer.
add_library(fuzz-target OBJECT fuzz/OpenFuzzer.cpp)
target_link_libraries(fuzz-target PUBLIC core)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(open-fuzzer)
    target_link_libraries(open-fuzzer PRIVATE fuzz-target -fsanitize=fuzzer)
endif()

if(TARGET kernels)
    add_test_program(kernels-tests SOURCES kernels/*.cpp LIBRARIES kernels GTest::gmock_main)
    list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
    target_compile_definitions(kernels-tests PRIVATE NVCC="${CMAKE_CUDA_COMPILER}"
        CUDA_INCLUDE="${cuda_include}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test_program(streamscope-gpu-tests SOURCES gpu/*.cpp LIBRARIES qt-test-main kernels)
    add_executable(streamscope-test-subject gpu/programs/Subject.cu)
    target_link_libraries(streamscope-test-subject PRIVATE CUDA::cupti ${CMAKE_DL_LIBS})
    get_target_property(architectures kernels CUDA_ARCHITECTURES)
    set_target_properties(streamscope-test-subject PROPERTIES
        CUDA_ARCHITECTURES "${architectures}" CUDA_STANDARD 17)
    add_dependencies(streamscope-gpu-tests streamscope-test-subject)
    add_executable(streamscope-record-benchmark benchmarks/RecordBenchmark.cpp)
    target_link_libraries(streamscope-record-benchmark PRIVATE client)
    add_executable(streamscope-benchmark benchmarks/PipelineBenchmark.cpp)
    target_link_libraries(streamscope-benchmark PRIVATE client ui kernels Qt6::Test)
endif()
