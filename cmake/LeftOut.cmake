# The one line that tells which target a missing dependency costs, and which package brings it.
function(ko_left_out what dependency package)
  message(STATUS "Leaving out ${what}: ${dependency} not found (package: ${package})")
endfunction()
