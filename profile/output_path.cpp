#include "profile/output_path.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "support/text.hpp"

namespace kokkos_overlays::profile {
namespace {

constexpr std::string_view program_infix = ".program-";

std::string before_extension(std::filesystem::path path, const std::string& infix) {
  return path.replace_extension(infix + path.extension().string());
}

/// The letters that follow a `%`.
std::string placeholders_in(std::string_view pattern) {
  std::string letters;
  for (std::size_t i = 0; i + 1 < pattern.size(); ++i) {
    if (pattern[i] != '%') continue;
    if (pattern[++i] != '%') letters += pattern[i];
  }
  return letters;
}

class Expansion {
 public:
  Expansion(std::string_view pattern, const support::Rank& rank) : rest_(pattern), rank_(rank) {
    // A shell leaves a quoted `~` alone.
    if (support::starts_with(rest_, "~/")) {
      text_ = value_of("HOME");
      rest_.remove_prefix(1);
    }
    while (!rest_.empty()) {
      const char letter = take();
      text_ += letter == '%' ? placeholder() : std::string(1, letter);
    }
  }

  const std::string& text() const { return text_; }
  bool differs_by_rank() const { return has_rank_ || (has_pid_ && has_host_); }

 private:
  char take() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  static std::string value_of(const std::string& variable) {
    const char* value = std::getenv(variable.c_str());
    if (value != nullptr && *value != '\0') return value;
    throw std::invalid_argument("the variable " + support::quote(variable) + " is not set");
  }

  std::string placeholder() {
    if (rest_.empty()) throw std::invalid_argument("it ends in a lone %");
    const char letter = take();
    switch (letter) {
      case '%':
        return "%";
      case 'r':
        has_rank_ = true;
        return std::to_string(rank_.index);
      case 'p':
        has_pid_ = true;
        return std::to_string(getpid());
      case 'h':
        has_host_ = true;
        return support::host_name();
      case 'q':
        return variable();
      default:
        throw std::invalid_argument(support::quote(std::string{'%', letter}) + " means nothing");
    }
  }

  std::string variable() {
    const std::size_t close = rest_.find('}');
    if (!support::starts_with(rest_, "{") || close == std::string_view::npos) {
      throw std::invalid_argument("%q needs a variable in braces");
    }
    const std::string name(rest_.substr(1, close - 1));
    rest_.remove_prefix(close + 1);
    has_rank_ = has_rank_ || (rank_.launched() && name == rank_.variable);
    return value_of(name);
  }

  std::string_view rest_;
  const support::Rank& rank_;
  std::string text_;
  bool has_rank_ = false;
  bool has_pid_ = false;
  bool has_host_ = false;
};

}  // namespace

std::string expand_output_path(std::string_view pattern, const support::Rank& rank) {
  const Expansion expansion(pattern, rank);
  std::filesystem::path path = expansion.text();
  std::error_code error;
  if (!path.has_filename() || std::filesystem::is_directory(path, error)) {
    throw std::invalid_argument("it names a folder, not a file");
  }
  if (rank.has_peers() && !expansion.differs_by_rank()) {
    path = before_extension(path, "." + std::to_string(rank.index));
  }
  path = std::filesystem::absolute(path, error);
  if (error) throw std::invalid_argument("the working folder is unknown: " + error.message());
  return path.string();
}

bool names_process(std::string_view pattern) {
  return support::contains(placeholders_in(pattern), "p");
}

bool folder_has_placeholder(std::string_view pattern) {
  return !placeholders_in(pattern.substr(0, pattern.rfind('/') + 1)).empty();
}

void create_folder_of(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw std::system_error(error, "cannot create the folder " + support::quote(folder.string()));
  }
}

std::string path_of_program(const std::string& path, unsigned program) {
  if (program == 1) return path;
  return before_extension(path, std::string(program_infix) + std::to_string(program));
}

std::string path_of_first_program(const std::string& path) {
  const std::size_t start = path.rfind(program_infix);
  if (start == std::string::npos) return path;
  const std::size_t digits = start + program_infix.size();
  const std::size_t end = std::min(path.find_first_not_of("0123456789", digits), path.size());
  const bool ends_stem =
      end == path.size() ||
      (path[end] == '.' && path.find_first_of("./", end + 1) == std::string::npos);
  return end > digits && ends_stem ? path.substr(0, start) + path.substr(end) : path;
}

std::string claim_of(const std::string& path) {
  std::filesystem::path claim = path;
  return claim.replace_filename("." + claim.filename().string() + ".claim");
}

}  // namespace kokkos_overlays::profile
