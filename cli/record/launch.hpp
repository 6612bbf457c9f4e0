// A command and the variables it is to run with: carried out, or written down for a job script.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_overlays::cli {

class Launch {
 public:
  void set(const std::string& variable, const std::string& value);
  /// For a value that the job script is to work out each time it runs.
  void set_in_script(const std::string& variable, const std::string& shell_word);
  void unset(const std::string& variable);
  /// Sets the variable unless it has a value already.
  void suggest(const std::string& variable, const std::string& value);

  /// What the program will see, inherited or set; empty if that is blank or nothing.
  std::string value(const std::string& variable) const;
  /// Whether the program will see a value in any variable that starts so.
  bool has_any(std::string_view prefix) const;

  /// Lines for a POSIX shell. The command is a comment, so that `eval` only sets the variables.
  std::string script(const std::vector<std::string>& command) const;
  /// Becomes the command. Throws if that cannot start.
  [[noreturn]] void execute(std::vector<std::string> command) const;

 private:
  struct Value {
    std::string text;
    std::string shell_word;
  };

  std::map<std::string, std::optional<Value>> changes_;
};

/// One word for a POSIX shell, quoted only where it needs that.
std::string shell_word(std::string_view text);

}  // namespace kokkos_overlays::cli
