# The window's state, and the files that it reads and writes. It links no Qt but Core, so a widget
# in it does not compile.
file(GLOB widgetless CONFIGURE_DEPENDS workspace/*.* workspace/*/*.*
    ProfileFiles.* Saving.* ScenarioFiles.* Services.h Text.h TextFile.*)
add_library(workspace STATIC ${widgetless})
target_link_libraries(workspace PUBLIC core Qt6::Core PRIVATE SQLite3::SQLite3)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
list(REMOVE_ITEM sources ${widgetless})
list(FILTER sources EXCLUDE REGEX /ui/web/)
add_library(ui STATIC ${sources})
set_target_properties(workspace ui PROPERTIES AUTOMOC ON)
target_link_libraries(ui PUBLIC workspace Qt6::Widgets Qt6::DBus PRIVATE Qt6::Svg)
target_compile_options(ui PRIVATE -fopenmp-simd)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB fonts CONFIGURE_DEPENDS ${resources}/fonts/*.?tf)
qt_add_resources(ui look PREFIX / BASE ${resources}
    FILES ${fonts} ${resources}/style.qss ${resources}/arrow.xpm ${resources}/tick.xpm
    ${resources}/streamscope.svg)

file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
qt_add_resources(ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR}/docs FILES ${manual})

add_subdirectory(web)
file(GLOB scripts CONFIGURE_DEPENDS web/script/*.js web/script/*.css)
qt_add_resources(ui page PREFIX /page BASE web/script FILES ${scripts})
