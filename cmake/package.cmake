# What `cmake --install` installs, and the .deb that `cpack` makes of it.
include(GNUInstallDirs)

# Debian wants these compressed, with no time stamp.
function(weir_install_compressed file name destination)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  execute_process(COMMAND gzip --best --no-name --stdout ${PROJECT_SOURCE_DIR}/${file}
                  OUTPUT_FILE ${PROJECT_BINARY_DIR}/${name} COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${PROJECT_BINARY_DIR}/${name} DESTINATION ${destination})
endfunction()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME weir)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(TARGETS weir)
install(FILES packaging/weir.service DESTINATION lib/systemd/system)
install(FILES packaging/completions/weir.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME weir)
install(FILES packaging/completions/weir.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES packaging/completions/weir.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _weir)
install(FILES packaging/weir.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/weir)
install(DIRECTORY configs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/weir/examples
        PATTERN checkpoints EXCLUDE PATTERN data EXCLUDE PATTERN out EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES packaging/debian/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
weir_install_compressed(CHANGELOG.md NEWS.gz ${CMAKE_INSTALL_DOCDIR})
weir_install_compressed(packaging/weir.1 weir.1.gz ${CMAKE_INSTALL_MANDIR}/man1)

# Only the .deb has this component, so that `cmake --install` stays under its prefix and replaces nobody's settings.
install(FILES packaging/weir.yaml DESTINATION /etc/weir COMPONENT settings EXCLUDE_FROM_ALL)
install(DIRECTORY DESTINATION /etc/weir/queries COMPONENT settings EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} weir weir / ${PROJECT_BINARY_DIR} weir settings /)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The weir maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Spark SQL over streams, exactly once, in one small daemon")
set(CPACK_PACKAGE_DESCRIPTION "weir runs the queries of Apache Spark's Structured Streaming without a JVM or
a cluster. It has a command line, a REST API, a web page and Prometheus
metrics.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
# These libraries are loaded at first use, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "adduser, ca-certificates, libcurl4, libpq5, librdkafka1 (>= 2.0.2), libxgboost0, tzdata")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
