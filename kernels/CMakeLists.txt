# CMake's own "all" is a list fixed at its release, so ask this toolkit what it supports.
# The last entry also gets PTX, which the driver compiles for GPUs that came later.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listed
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" architectures "${listed}")
list(REMOVE_DUPLICATES architectures)
list(SORT architectures COMPARE NATURAL)
list(POP_BACK architectures newest)
list(TRANSFORM architectures APPEND -real)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels STATIC ${sources} KernelTable.cu)
set_target_properties(kernels PROPERTIES
    CUDA_ARCHITECTURES "${architectures};${newest}" CUDA_STANDARD 17)
target_compile_options(kernels PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Wno-deprecated-gpu-targets>")
target_link_libraries(kernels PUBLIC core CUDA::cudart_static CUDA::cupti ${CMAKE_DL_LIBS})
