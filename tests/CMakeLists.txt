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

add_test_program(core-tests SOURCES core/*.cpp LIBRARIES core GTest::gmock_main)
add_test_program(app-tests SOURCES app/*.cpp ui/*.cpp LIBRARIES qt-test-main)
add_executable(chart-benchmark benchmarks/ChartBenchmark.cpp)
target_link_libraries(chart-benchmark PRIVATE ui)

if(TARGET kernels)
    add_test_program(kernels-tests SOURCES kernels/*.cpp LIBRARIES kernels GTest::gmock_main)
    list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
    target_compile_definitions(kernels-tests PRIVATE NVCC="${CMAKE_CUDA_COMPILER}"
        CUDA_INCLUDE="${cuda_include}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test_program(streamscope-gpu-tests SOURCES gpu/*.cpp LIBRARIES qt-test-main kernels)
    add_executable(streamscope-benchmark benchmarks/PipelineBenchmark.cpp)
    target_link_libraries(streamscope-benchmark PRIVATE client ui kernels Qt6::Test)
endif()
