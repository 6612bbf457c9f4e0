# cmake -DROOT=<source root> -P CheckPrivateAccess.cmake
# Fails if a source file outside common/ and tests/ uses a private part of the SDK.

set(patterns "")
foreach(folder analysis benchmarks cli examples overlays passthrough pattern probes profile sampler)
  list(APPEND patterns "${ROOT}/${folder}/*.cpp" "${ROOT}/${folder}/*.hpp")
endforeach()
file(GLOB_RECURSE sources RELATIVE "${ROOT}" ${patterns})

set(private_name "(^|[^A-Za-z0-9_])detail *::|:: *detail([^A-Za-z0-9_]|$)|namespace +detail|KO_DETAIL_")
set(private_header "# *include *[\"<](.*(chainer|detail)/|\\.\\./)")
foreach(source IN LISTS sources)
  file(STRINGS "${ROOT}/${source}" lines REGEX "${private_name}|${private_header}" LIMIT_COUNT 1)
  if(lines)
    message(SEND_ERROR "${source} uses a private part of the SDK, or another layer by a relative "
      "path:\n  ${lines}\ndocs/writing-an-overlay.md lists what is public.")
  endif()
endforeach()
