# What the page for browsers asks of `core`. The native build has it too, for the tests and the lint.
add_library(page STATIC ArrivingTrace.cpp ChartJson.cpp Editor.cpp Experiment.cpp OtherFiles.cpp Page.cpp
    SceneJson.cpp Viewer.cpp)
target_link_libraries(page PUBLIC core nlohmann_json::nlohmann_json PRIVATE simdjson::simdjson)
add_library(site-exports OBJECT Exports.cpp)
target_compile_definitions(site-exports PRIVATE STREAMSCOPE_SITE)
target_link_libraries(site-exports PUBLIC page)
