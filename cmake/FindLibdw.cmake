# Defines Libdw::Libdw, for libdw and libelf of elfutils, which has no CMake package.
find_path(Libdw_INCLUDE_DIR elfutils/libdwelf.h)
find_library(Libdw_LIBRARY dw)
find_library(Libdw_ELF_LIBRARY elf)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libdw
  REQUIRED_VARS Libdw_LIBRARY Libdw_ELF_LIBRARY Libdw_INCLUDE_DIR)

if(Libdw_FOUND AND NOT TARGET Libdw::Libdw)
  add_library(Libdw::Libdw INTERFACE IMPORTED)
  target_include_directories(Libdw::Libdw INTERFACE "${Libdw_INCLUDE_DIR}")
  target_link_libraries(Libdw::Libdw INTERFACE "${Libdw_LIBRARY}" "${Libdw_ELF_LIBRARY}")
endif()
