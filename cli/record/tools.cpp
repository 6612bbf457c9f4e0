#include "cli/record/tools.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "cli/io/console.hpp"
#include "cli/record/program.hpp"
#include "support/known_tools.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* accepted =
    "Accepted: the path of a library, a short name such as space-time-stack, tau, ncu:KERNEL.";

[[noreturn]] void refuse(const std::string& name, const std::string& cause) {
  throw std::runtime_error("--tool " + quote_path(name) + ": " + cause);
}

bool is_file(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::error_code no_folder;
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder, no_folder)) {
    names.push_back(entry.path().filename());
  }
  return names;
}

fs::path own_library_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
}

std::vector<fs::path> usual_folders() {
  std::vector<fs::path> all{own_library_folder()};
  for (const fs::path& folder : folders_in("LD_LIBRARY_PATH")) all.push_back(folder);
  std::vector<fs::path> prefixes = folders_in("CMAKE_PREFIX_PATH");
  prefixes.insert(prefixes.end(), {"/usr/local", "/usr"});
  for (const fs::path& prefix : prefixes) all.insert(all.end(), {prefix / "lib", prefix / "lib64"});
  if (!std::string_view(KO_LIBRARY_ARCHITECTURE).empty()) {
    all.push_back(fs::path("/usr/lib") / KO_LIBRARY_ARCHITECTURE);
  }
  std::vector<fs::path> folders;
  for (const fs::path& folder : all) {
    if (std::count(folders.begin(), folders.end(), folder) == 0) folders.push_back(folder);
  }
  return folders;
}

std::string replaced(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

/// The CMake build of kokkos-tools makes `libkp_name.so`, its makefiles `kp_name.so`.
std::vector<std::string> file_names_for(const std::string& name) {
  if (support::contains(name, ".so")) return {name};
  std::string stem = replaced(support::lowercase(name), '-', '_');
  for (const std::string_view prefix : {"libkp_", "kp_"}) {
    if (support::starts_with(stem, prefix)) stem.erase(0, prefix.size());
  }
  return {"libkp_" + stem + ".so", "kp_" + stem + ".so"};
}

std::string describe_search(const std::string& name, const std::vector<fs::path>& folders) {
  std::string text = "not found. Looked for " +
                     support::printable(support::join(file_names_for(name), " and ")) + " in:\n";
  std::set<std::string> present;
  for (const fs::path& folder : folders) {
    text += "  " + support::printable(folder.native()) + "\n";
    for (const std::string& file : names_in(folder)) {
      if (support::starts_with(file, "libkp_") && fs::path(file).extension() == ".so") {
        present.insert(
            replaced(fs::path(file).stem().string().substr(file.find('_') + 1), '_', '-'));
      }
    }
  }
  if (!present.empty()) {
    const std::vector<std::string> likely =
        support::nearest(name, {present.begin(), present.end()}, 3);
    text += "The nearest names there: " + support::quote_some(likely) + ".\n";
  }
  return text + "Add the tool's folder to LD_LIBRARY_PATH or its prefix to CMAKE_PREFIX_PATH. " +
         accepted;
}

fs::path search_library(const std::string& name) {
  std::vector<fs::path> folders = usual_folders();
  if (support::contains(name, ".so")) folders.insert(folders.begin(), ".");
  for (const fs::path& folder : folders) {
    for (const std::string& file : file_names_for(name)) {
      if (is_file(folder / file)) return folder / file;
    }
  }
  refuse(name, describe_search(name, folders));
}

/// Without `-disable-kokkos`, tau_exec would replace our list.
Tool tau_through(const fs::path& tau_exec, const std::string& library,
                 const std::vector<std::string>& binding) {
  Tool tool{library, {tau_exec}, {}};
  tool.wrapper.insert(tool.wrapper.end(), binding.begin(), binding.end());
  tool.wrapper.emplace_back("-disable-kokkos");
  return tool;
}

Tool tau_on_path() {
  const std::optional<fs::path> tau_exec = find_on_path("tau_exec");
  if (!tau_exec) refuse("tau", "tau_exec is not found on PATH. Add TAU's bin folder to it.");
  // tau_exec asks for an MPI build, and prints errors before it settles for another.
  const std::vector<std::string> builds =
      names_in(fs::canonical(*tau_exec).parent_path().parent_path() / "lib");
  const bool serial_only =
      !builds.empty() && std::none_of(builds.begin(), builds.end(), [](const std::string& build) {
        return support::starts_with(build, "shared") && support::contains(build, "mpi");
      });
  // By its bare name the loader finds the very library that tau_exec preloads.
  return tau_through(
      *tau_exec, "libTAU.so",
      serial_only ? std::vector<std::string>{"-T", "serial"} : std::vector<std::string>{});
}

/// `<arch>/lib/shared-<build>/libTAU.so` writes a profile that pprof opens only under tau_exec.
std::optional<Tool> tau_at(const fs::path& library) {
  const std::string folder = library.parent_path().filename();
  const fs::path tau_exec = library.parent_path().parent_path().parent_path() / "bin/tau_exec";
  constexpr std::string_view shared = "shared-";
  if (support::recognize_tool(library.native()) != support::KnownTool::tau ||
      !support::starts_with(folder, shared) || !is_file(tau_exec)) {
    return std::nullopt;
  }
  return tau_through(tau_exec, library, {"-XrunTAUsh-" + folder.substr(shared.size())});
}

Tool nsight_compute(const std::string& name, std::string_view kernel) {
  if (support::trim(kernel).empty()) refuse(name, "name the kernel, as in ncu:axpy.");
  const std::optional<fs::path> ncu = find_on_path("ncu");
  if (!ncu) refuse(name, "ncu is not found on PATH. It comes with NVIDIA Nsight Compute.");
  return {own_plugin("nsight"),
          {*ncu,
           // Only between the overlay's cuProfilerStart and cuProfilerStop,
           "--profile-from-start", "off",
           // under the name of the overlay's range,
           "--nvtx", "--print-nvtx-rename", "kernel",
           // also where the program is started by a script,
           "--target-processes", "all",
           // both printed and saved. ncu makes %i a number that overwrites nothing.
           "--page", "details", "--export", "kokkos-profile-ncu-%h-%p-%i"},
          std::string(support::trim(kernel))};
}

Tool library_tool(const std::string& name, const fs::path& file) {
  if (!is_file(file)) refuse(name, "there is no such file.");
  if (!is_elf(file)) refuse(name, quote_path(file.native()) + " is not a readable shared library.");
  // The program may change its folder before Kokkos starts. A link stays, as $ORIGIN follows it.
  const fs::path library = fs::canonical(fs::absolute(file).parent_path()) / file.filename();
  return tau_at(library).value_or(Tool{library, {}, {}});
}

}  // namespace

bool Tool::is_space_time_stack() const {
  return support::recognize_tool(library) == support::KnownTool::space_time_stack;
}

Tool find_tool(const std::string& name) {
  const std::size_t colon = name.find(':');
  const std::string prefix = support::lowercase(support::trim(name.substr(0, colon)));
  if (prefix == "ncu") {
    return nsight_compute(name, colon == std::string::npos ? "" : name.substr(colon + 1));
  }
  if (colon != std::string::npos && !support::contains(prefix, "/") && !is_file(name)) {
    refuse(name, support::quote(prefix + ":") + " is not known. " + accepted);
  }
  if (prefix.empty()) refuse(name, std::string("it is empty. ") + accepted);
  if (prefix == "tau") return tau_on_path();
  return library_tool(name, support::contains(name, "/") ? fs::path(name) : search_library(name));
}

std::string own_plugin(const std::string& name) {
  const fs::path library = own_library_folder() / ("libkp_" + name + ".so");
  if (is_file(library)) return library;
  throw std::runtime_error("the plugin " + quote_path(library.native()) +
                           " is missing. Keep bin/ and lib/ of the installation together, and see "
                           "whether its build left this plugin out.");
}

}  // namespace kokkos_overlays::cli
