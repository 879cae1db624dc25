add_library(client STATIC Connection.cpp HugePages.cpp PostProcessing.cpp Ranks.cpp Recording.cpp
    RemoteRecording.cpp Rerunning.cpp Services.cpp SignalForwarding.cpp SourceLines.cpp StackReader.cpp
    Unwinder.cpp WorkerClient.cpp)
target_link_libraries(client PUBLIC workspace PRIVATE ${dwarf_library} ${elf_library}
    nlohmann_json::nlohmann_json)

# The compiler would take an inlined `new` and `delete` for a mismatched pair.
set_source_files_properties(HugePages.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(streamscope Main.cpp Commands.cpp ExportCommand.cpp LessonCommand.cpp
    ModelCommands.cpp PartArguments.cpp PictureArguments.cpp RecordCommand.cpp ReportCommand.cpp
    RerunCommands.cpp WhatIfCommand.cpp)
target_link_libraries(streamscope PRIVATE client ui CLI11::CLI11)
add_custom_target(programs DEPENDS streamscope)

if(TARGET kernels)
    add_executable(streamscope-worker WorkerMain.cpp)
    target_link_libraries(streamscope-worker PRIVATE core kernels)
    add_dependencies(programs streamscope-worker streamscope-tracer)
endif()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/streamscope)
foreach(folder recordings lessons)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources/${folder}
         ${PROJECT_BINARY_DIR}/share/streamscope/${folder} SYMBOLIC)
endforeach()
# The link leads nowhere until `packaging/page` has run.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/build/page/engine ${PROJECT_BINARY_DIR}/share/streamscope/page
     SYMBOLIC)
