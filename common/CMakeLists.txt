# What the plugins and the command share, but the SDK does not show.
add_library(ko_support STATIC
  support/atomic_file.cpp
  support/cpu_set.cpp
  support/job.cpp
  support/known_tools.cpp
  support/loaded_library.cpp
  support/name_forms.cpp
  support/names.cpp
  support/rank.cpp
  support/short_names.cpp
  support/signal_shield.cpp
  support/text.cpp)
ko_layer(ko_support PUBLIC common/support AS support)
target_link_libraries(ko_support PRIVATE "$<BUILD_INTERFACE:fmt::fmt-header-only>" ${CMAKE_DL_LIBS})
target_include_directories(ko_support SYSTEM PRIVATE "${UTFCPP_INCLUDE_DIR}")
set_target_properties(ko_support PROPERTIES
  EXPORT_NAME support OUTPUT_NAME kokkos_overlays_support)
ko_optimize_sanitized(ko_support)

# The SDK. It is static, so each overlay has its own copy and its own state.
add_library(ko_sdk STATIC
  chainer/chain.cpp
  chainer/checks.cpp
  chainer/delivery.cpp
  chainer/error_stream.cpp
  chainer/fence_owner.cpp
  chainer/forward_ids.cpp
  chainer/forward_lifecycle.cpp
  chainer/library_list.cpp
  chainer/lifecycle.cpp
  chainer/loader.cpp
  chainer/messages.cpp
  chainer/on_error.cpp
  chainer/queries.cpp
  chainer/region_stack.cpp
  chainer/setting.cpp
  chainer/static_program.cpp
  chainer/stream_capture.cpp
  chainer/thread_adoption.cpp
  chainer/thread_end.cpp
  chainer/thread_registry.cpp
  chainer/trial.cpp
  chainer/tuning_probe.cpp)
add_library(KokkosOverlays::sdk ALIAS ko_sdk)
set_target_properties(ko_sdk PROPERTIES EXPORT_NAME sdk OUTPUT_NAME kokkos_overlays_sdk)
target_compile_features(ko_sdk PUBLIC cxx_std_17)
target_compile_definitions(ko_sdk PRIVATE KO_VERSION="${PROJECT_VERSION}")
target_include_directories(ko_sdk PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
ko_layer(ko_sdk PRIVATE common/chainer AS chainer)
target_link_libraries(ko_sdk PRIVATE ko_support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# A plugin exports the interface and nothing else, not even templates of the standard library. It
# is never unloaded: exit handlers and thread destructors point into it.
set(exports "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
string(APPEND exports "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/cmake/KokkosOverlays>/exports.map")
set(is_library "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>")
target_link_options(ko_sdk INTERFACE "LINKER:-z,nodelete"
  "$<${is_library}:LINKER:--version-script=${exports}>")

# ko_add_overlay(<name> <source>...) builds and installs lib/libkp_<name>.so. The overlay sees the
# SDK's public headers and nothing else, until it links another layer.
add_custom_target(ko_plugins)
function(ko_add_overlay name)
  add_library(kp_${name} MODULE ${ARGN})
  target_link_libraries(kp_${name} PRIVATE KokkosOverlays::sdk)
  target_compile_options(kp_${name} PRIVATE -fno-plt)
  add_dependencies(kp_${name} ko_check_private_access)
  add_dependencies(ko_plugins kp_${name})
  install(TARGETS kp_${name} LIBRARY DESTINATION lib)
endfunction()

# A program that uses only the settings must not link the objects that refer to an overlay.
set_target_properties(ko_sdk PROPERTIES UNITY_BUILD OFF)
