# The page's engine: `core` and the C++ in this folder, compiled to WebAssembly. `packaging/page`
# runs it, and gives the folders of the libraries' headers and of simdjson's source.
add_compile_options(-fwasm-exceptions -fexperimental-library -Wno-shorten-64-to-32 -Wno-sign-conversion)
add_compile_definitions(FMT_HEADER_ONLY EIGEN_DONT_VECTORIZE)
add_compile_options("SHELL:-idirafter ${LIBRARY_HEADERS}" "SHELL:-isystem ${LIBRARY_HEADERS}/eigen3")

# These are only headers here, or serve code that the page does not link.
foreach(library fmt::fmt Threads::Threads Eigen3::Eigen nlohmann_json::nlohmann_json Iconv::Iconv
        ZLIB::ZLIB)
    add_library(${library} INTERFACE IMPORTED)
endforeach()
add_library(simdjson STATIC ${SIMDJSON_SOURCE}/simdjson.cpp)
target_include_directories(simdjson SYSTEM PUBLIC ${SIMDJSON_SOURCE})
target_compile_options(simdjson PRIVATE -w)
target_compile_definitions(simdjson PUBLIC SIMDJSON_NO_PORTABILITY_WARNING)
add_library(simdjson::simdjson ALIAS simdjson)

add_subdirectory(core)
add_subdirectory(ui/web)
add_executable(engine)
target_link_libraries(engine PRIVATE page-exports)
# Above -O1 the link runs Binaryen, of which conda-forge pairs too old a release with this Emscripten.
target_link_options(engine PRIVATE -O1 -fwasm-exceptions --no-entry -sALLOW_MEMORY_GROWTH
    -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=4MB -sFILESYSTEM=0 -sENVIRONMENT=worker -sMODULARIZE
    -sEXPORT_NAME=startEngine -sDYNAMIC_EXECUTION=0
    -sEXPORTED_FUNCTIONS=_roomFor,_beginTrace,_addToTrace,_answer
    -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString)
