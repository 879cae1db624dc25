# The pages' engines: `core` and the C++ in this folder, compiled to WebAssembly. `packaging/page`
# runs it, and gives the folders of the libraries' headers and sources.
enable_language(C)
add_compile_options(-fwasm-exceptions -fexperimental-library -Wno-shorten-64-to-32 -Wno-sign-conversion)
add_compile_definitions(FMT_HEADER_ONLY EIGEN_DONT_VECTORIZE)
add_compile_options("SHELL:-idirafter ${LIBRARY_HEADERS}" "SHELL:-isystem ${LIBRARY_HEADERS}/eigen3")

# These are only headers here, or part of the C library.
foreach(library fmt::fmt Threads::Threads Eigen3::Eigen nlohmann_json::nlohmann_json Iconv::Iconv)
    add_library(${library} INTERFACE IMPORTED)
endforeach()

function(add_dependency alias folder pattern)
    string(MAKE_C_IDENTIFIER ${alias} name)
    file(GLOB sources ${SOURCES}/${folder}/${pattern})
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
    target_include_directories(${name} SYSTEM PUBLIC ${SOURCES}/${folder})
    target_compile_options(${name} PRIVATE -w)
    target_compile_definitions(${name} PUBLIC ${ARGN})
    add_library(${alias} ALIAS ${name})
endfunction()
add_dependency(simdjson::simdjson simdjson/singleheader simdjson.cpp SIMDJSON_NO_PORTABILITY_WARNING)
add_dependency(ZLIB::ZLIB zlib *.c HAVE_UNISTD_H)
add_dependency(SQLite3::SQLite3 sqlite3 sqlite3.c
    SQLITE_THREADSAFE=0 SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_JSON SQLITE_TEMP_STORE=3)
add_dependency(csv::csv libcsv libcsv.c)
set(csv_library csv::csv)

add_subdirectory(core)
add_subdirectory(ui/web)

# Above -O1 the link runs Binaryen, of which conda-forge pairs too old a release with this Emscripten.
add_link_options(-O1 -fwasm-exceptions --no-entry -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
    -sSTACK_SIZE=4MB -sENVIRONMENT=worker -sMODULARIZE -sEXPORT_NAME=startEngine -sDYNAMIC_EXECUTION=0
    -sEXPORTED_FUNCTIONS=_roomFor,_beginTrace,_addToTrace,_answer
    --extern-pre-js=${CMAKE_CURRENT_LIST_DIR}/notices.txt)
add_executable(engine ui/web/Exports.cpp)
target_link_libraries(engine PRIVATE page -sFILESYSTEM=0 -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString)
# The readers of other tools' files are large, so an exported trace's page does without them.
add_executable(site-engine)
target_link_libraries(site-engine PRIVATE site-exports
    -sFORCE_FILESYSTEM -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString,FS)
