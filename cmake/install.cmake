# The CMake package, the pkg-config file and the archive. All three may be moved after they are made.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/axfold)
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)

# An xsimd that this build fetched goes into the package, in a folder where it overwrites no other copy.
if(axfold_fetched_xsimd)
  set(bundled ${CMAKE_INSTALL_INCLUDEDIR}/axfold/bundled)
  install(DIRECTORY ${axfold_fetched_xsimd}/xsimd DESTINATION ${bundled})
  install(FILES ${axfold_fetched_xsimd}/../LICENSE DESTINATION ${bundled}/xsimd OPTIONAL)
  target_include_directories(axfold INTERFACE $<INSTALL_INTERFACE:${bundled}>)
  set(pkgconfig_xsimd_flag " -I\${includedir}/axfold/bundled")
else()
  target_link_libraries(axfold INTERFACE $<INSTALL_INTERFACE:xsimd>)
  set(find_xsimd "find_dependency(xsimd 14)")
  set(pkgconfig_requires "xsimd >= 14")
endif()

install(DIRECTORY include/axfold TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS axfold axfold_eigen axfold_mpi axfold_cuda EXPORT axfold)
install(EXPORT axfold NAMESPACE axfold:: FILE axfold-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(axfold-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
configure_file(cmake/axfold-config.cmake.in package/axfold-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/axfold-config.cmake ${PROJECT_BINARY_DIR}/axfold-config-version.cmake
              cmake/dispatch.cmake cmake/separate_level.cmake cmake/plan_kernels.cpp
        DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/axfold.pc.in axfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/axfold.pc DESTINATION ${pkgconfig_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME axfold-${PROJECT_VERSION})
  include(CPack)
endif()
