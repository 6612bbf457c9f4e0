# Finds what is installed. Nothing is downloaded; a target whose dependency is missing is left out.

include(LeftOut)

find_package(Threads REQUIRED)

# Everything needs these two. Only their headers are used, so a plugin brings no library with it.
find_package(fmt 8 QUIET)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp)
if(NOT fmt_FOUND OR NOT UTFCPP_INCLUDE_DIR)
  message(FATAL_ERROR "{fmt} 8 or later and utfcpp are required (packages: libfmt-dev libutfcpp-dev)")
endif()

find_package(nlohmann_json 3.9 QUIET)
if(NOT nlohmann_json_FOUND)
  ko_left_out("kp_sampler, kp_tuner and kokkos-overlay" "nlohmann/json" nlohmann-json3-dev)
endif()

# Only the command uses these. Of Boost, it needs only the headers of Boost.Math.
find_package(CLI11 2.0 QUIET)
if(NOT CLI11_FOUND)
  ko_left_out(kokkos-overlay CLI11 libcli11-dev)
endif()
find_package(Boost 1.70 QUIET CONFIG)
if(NOT Boost_FOUND)
  ko_left_out(kokkos-overlay Boost.Math libboost-math-dev)
endif()
find_package(utf8proc QUIET MODULE)
if(NOT utf8proc_FOUND)
  ko_left_out(kokkos-overlay utf8proc libutf8proc-dev)
endif()
find_package(Libdw QUIET MODULE)
if(NOT Libdw_FOUND)
  ko_left_out("the source lines of kokkos-overlay" elfutils libdw-dev)
endif()
find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  find_package(LibArchive QUIET)
endif()
if(LibArchive_FOUND)
  target_link_libraries(LibArchive::LibArchive INTERFACE ZLIB::ZLIB)
else()
  ko_left_out("gzip files and tar archives in kokkos-overlay" "libarchive and zlib" libarchive-dev)
endif()

find_package(PCRE2 QUIET MODULE)
if(NOT PCRE2_FOUND)
  ko_left_out("kp_filter and kokkos-overlay" PCRE2 libpcre2-dev)
endif()

# kp_nsight takes only headers from the toolkit: NVTX 3 and cuda.h.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  find_path(NVTX3_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(NOT CUDAToolkit_FOUND OR NOT NVTX3_INCLUDE_DIR)
  ko_left_out(kp_nsight "the CUDA Toolkit's NVTX 3" nvidia-cuda-toolkit)
endif()

# The sampler takes only CUPTI's headers, and opens the library at run time.
if(CUDAToolkit_FOUND)
  find_path(CUPTI_INCLUDE_DIR cupti.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include")
endif()
if(CUDAToolkit_FOUND AND CUPTI_INCLUDE_DIR)
  set(CUPTI_FOUND TRUE)
  add_library(ko_cupti_headers INTERFACE)
  target_include_directories(ko_cupti_headers SYSTEM INTERFACE
    "${CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
else()
  ko_left_out("the sampler's TIMER=cupti" "the CUDA Toolkit's CUPTI" libcupti-dev)
endif()
