# CMake's own "all" is a list fixed at its release, so ask this toolkit what it supports.
# The last entry also gets PTX, which the driver compiles for GPUs that came later.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listed
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" architectures "${listed}")
list(REMOVE_DUPLICATES architectures)
list(SORT architectures COMPARE NATURAL)
list(POP_BACK architectures newest)
list(TRANSFORM architectures APPEND -real)

# A second copy of one kernel, as data, which can be loaded any number of times.
set(cold_image ${CMAKE_CURRENT_BINARY_DIR}/transform.fatbin)
list(TRANSFORM architectures REPLACE "(.*)-real" "-gencode=arch=compute_\\1,code=sm_\\1"
     OUTPUT_VARIABLE cold_targets)
add_custom_command(OUTPUT ${cold_image}
    COMMAND ${CMAKE_CUDA_COMPILER} -ccbin ${CMAKE_CXX_COMPILER} -fatbin -std=c++17
            --expt-relaxed-constexpr -Wno-deprecated-gpu-targets -I ${PROJECT_SOURCE_DIR}
            ${cold_targets} -arch=sm_${newest} -o ${cold_image}
            ${CMAKE_CURRENT_SOURCE_DIR}/device/ColdImage.cu
    DEPENDS device/ColdImage.cu device/Transform.cuh device/Grid.cuh
            ${PROJECT_SOURCE_DIR}/core/workload/Arithmetic.h)
set_source_files_properties(executor/ColdKernel.cpp PROPERTIES
    OBJECT_DEPENDS ${cold_image} COMPILE_DEFINITIONS COLD_IMAGE="${cold_image}")

file(GLOB sources CONFIGURE_DEPENDS executor/*.cpp measure/*.cpp runtime/*.cpp tracer/*.cpp)
add_library(kernels STATIC ${sources} device/KernelTable.cu)
set_target_properties(kernels PROPERTIES
    CUDA_ARCHITECTURES "${architectures};${newest}" CUDA_STANDARD 17)
target_compile_options(kernels PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Wno-deprecated-gpu-targets>")
target_link_libraries(kernels
    PUBLIC core-calibration core-records CUDA::cudart_static CUDA::cupti ${CMAKE_DL_LIBS})

# The tracer goes into other people's programs, which may bring a C++ runtime of their own. So it
# is built from its own copy of the sources that it shares, and needs no library but CUPTI.
file(GLOB shared_sources CONFIGURE_DEPENDS tracer/*.cpp)
add_library(tracer-parts OBJECT ${shared_sources}
    ../core/trace/CallType.cpp ../core/trace/Cupti.cpp ../core/trace/Trace.cpp ../core/trace/TraceBuilder.cpp
    ../core/base/Units.cpp ../core/records/Json.cpp ../core/records/RecordWriter.cpp
    ../core/rerun/Digest.cpp ../core/rerun/Gatekeeper.cpp ../core/rerun/Plan.cpp)
file(GLOB injection_sources CONFIGURE_DEPENDS injection/*.cpp recorder/*.cpp shim/*.cpp)
add_library(injection-parts OBJECT ${injection_sources})
foreach(parts tracer-parts injection-parts)
    target_link_libraries(${parts} PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json CUDA::cupti)
    set_target_properties(${parts} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endforeach()
set_target_properties(tracer-parts PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

function(add_injected name)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE Threads::Threads rt ${CMAKE_DL_LIBS})
    target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,defs,-z,nodelete
        -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/recorder/exports.map)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${name} DESTINATION lib)
endfunction()

function(add_tracer major cupti)
    add_injected(streamscope-tracer-${major} $<TARGET_OBJECTS:tracer-parts> $<TARGET_OBJECTS:injection-parts>)
    target_link_libraries(streamscope-tracer-${major} PRIVATE ${cupti})
    add_dependencies(streamscope-tracer streamscope-tracer-${major})
endfunction()

set(STREAMSCOPE_CUPTI_13 "" CACHE FILEPATH "With CUDA 12: a libcupti.so.13, for a second tracer")
add_injected(streamscope-tracer loader/Loader.cpp)
add_tracer(${CUDAToolkit_VERSION_MAJOR} CUDA::cupti)
if(STREAMSCOPE_CUPTI_13)
    add_tracer(13 ${STREAMSCOPE_CUPTI_13})
endif()
