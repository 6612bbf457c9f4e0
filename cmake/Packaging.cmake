# Installs the SDK, the manual and the module file, and sets up CPack. No installed file holds the prefix, so the
# tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/KokkosOverlays)
install(TARGETS ko_sdk ko_support EXPORT KokkosOverlaysTargets ARCHIVE DESTINATION lib)
install(EXPORT KokkosOverlaysTargets NAMESPACE KokkosOverlays:: DESTINATION ${package_folder})
install(DIRECTORY common/include/ DESTINATION include)

# The SDK's public part keeps working in every later release.
write_basic_package_version_file(KokkosOverlaysConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  cmake/KokkosOverlaysConfig.cmake
  "${PROJECT_BINARY_DIR}/KokkosOverlaysConfigVersion.cmake"
  common/exports.map
  DESTINATION ${package_folder})
install(FILES LICENSE README.md DESTINATION share/doc/kokkos-overlays)
install(DIRECTORY docs DESTINATION share/doc/kokkos-overlays)
install(FILES packaging/modulefile DESTINATION share/modulefiles/kokkos-overlays
  RENAME ${PROJECT_VERSION} COMPONENT modulefile)
install(PROGRAMS packaging/epilogue DESTINATION share/kokkos-overlays)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_NAME kokkos-overlays)
set(CPACK_PACKAGE_FILE_NAME "kokkos-overlays-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
