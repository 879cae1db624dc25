# The programs find their parts relative to bin/, so these folders are fixed under the prefix.
install(TARGETS streamscope DESTINATION bin)
if(TARGET streamscope-worker)
    set_target_properties(streamscope-worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS streamscope-worker DESTINATION bin)
endif()

set(root ${PROJECT_SOURCE_DIR})
install(DIRECTORY ${root}/resources/recordings ${root}/resources/lessons DESTINATION share/streamscope)
install(DIRECTORY ${root}/build/page/engine/ DESTINATION share/streamscope/page OPTIONAL)
install(DIRECTORY ${root}/docs DESTINATION share/doc/streamscope)
install(FILES ${root}/README.md ${root}/LICENSE DESTINATION share/doc/streamscope)
install(FILES ${root}/resources/fonts/LICENSE.txt DESTINATION share/doc/streamscope/licences
        RENAME inter-font.txt)
install(FILES ${root}/resources/streamscope.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES desktop/app.streamscope.Streamscope.desktop DESTINATION share/applications)
install(FILES desktop/app.streamscope.Streamscope.metainfo.xml DESTINATION share/metainfo)
install(FILES desktop/streamscope-mime.xml DESTINATION share/mime/packages)
install(FILES desktop/streamscope.1 DESTINATION share/man/man1)
