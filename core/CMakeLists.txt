file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(core STATIC ${sources})
target_compile_definitions(core PUBLIC STREAMSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(core
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB SQLite3::SQLite3
            ${csv_library})

# The measured profile is compiled in, since the estimates of other GPUs start from it.
set(measured_profile ${PROJECT_SOURCE_DIR}/resources/profiles/h100.json)
set_source_files_properties(profiles/BundledProfiles.cpp PROPERTIES OBJECT_DEPENDS ${measured_profile}
    COMPILE_DEFINITIONS MEASURED_PROFILE="${measured_profile}")

# The presets join a target's files, and every workload names its functions alike.
file(GLOB workloads workload/builtin/*.cpp)
set_source_files_properties(${workloads} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
