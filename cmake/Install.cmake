# The headers, the CMake package, sdops.pc and the .deb. No installed file names an absolute path.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/ DESTINATION ${SD_INSTALL_INCLUDEDIR} PATTERN OpTable.inc EXCLUDE)
install(DIRECTORY ${SD_GENERATED_INCLUDES}/ DESTINATION ${SD_INSTALL_INCLUDEDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sdops)
install(EXPORT sdops NAMESPACE sdops:: FILE sdopsConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(sdopsConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sdopsConfigVersion.cmake DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE prefix_from_pc)
file(RELATIVE_PATH headers_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/sdops)
configure_file(cmake/sdops.pc.in sdops.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sdops.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The sdops project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
