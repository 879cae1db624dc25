file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(core STATIC ${sources})
target_compile_definitions(core PUBLIC STREAMSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(core
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB SQLite::SQLite3
            ${csv_library})
