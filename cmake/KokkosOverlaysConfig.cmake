# find_package(KokkosOverlays) defines KokkosOverlays::sdk, which an overlay links.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/KokkosOverlaysTargets.cmake")
