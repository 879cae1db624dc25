file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(ui STATIC ${sources})
set_target_properties(ui PROPERTIES AUTOMOC ON)
target_link_libraries(ui PUBLIC core Qt6::Widgets Qt6::DBus PRIVATE Qt6::Svg)
target_compile_options(ui PRIVATE -fopenmp-simd)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB fonts CONFIGURE_DEPENDS ${resources}/fonts/*.?tf)
qt_add_resources(ui look PREFIX / BASE ${resources}
    FILES ${fonts} ${resources}/style.qss ${resources}/arrow.xpm ${resources}/streamscope.svg)
