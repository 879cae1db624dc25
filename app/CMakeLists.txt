add_library(client STATIC Connection.cpp Recording.cpp Services.cpp WorkerClient.cpp)
target_link_libraries(client PUBLIC workspace)

add_executable(streamscope Main.cpp Commands.cpp LessonCommand.cpp ModelCommands.cpp
    PictureArguments.cpp WhatIfCommand.cpp)
target_link_libraries(streamscope PRIVATE client ui CLI11::CLI11)
add_custom_target(programs DEPENDS streamscope)

if(TARGET kernels)
    add_executable(streamscope-worker WorkerMain.cpp)
    target_link_libraries(streamscope-worker PRIVATE kernels)
    add_dependencies(programs streamscope-worker streamscope-tracer)
endif()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/streamscope)
foreach(folder recordings lessons)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources/${folder}
         ${PROJECT_BINARY_DIR}/share/streamscope/${folder} SYMBOLIC)
endforeach()
