file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(core STATIC ${sources})
target_compile_definitions(core PUBLIC STREAMSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(core
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB SQLite::SQLite3
            ${csv_library})

# The lint joins a target's files into one, and every workload names its functions alike.
file(GLOB workloads workload/builtin/*.cpp)
set_source_files_properties(${workloads} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
