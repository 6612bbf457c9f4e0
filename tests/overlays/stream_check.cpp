#include "tests/overlays/stream_check.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/text.hpp"

namespace ko_test {
namespace {

namespace text = kokkos_overlays::support;

/// A line of the log. `what` is the same for a begin and its end.
struct Call {
  std::string callback;
  std::string what;
  bool begins = false;
  bool ends = false;
  bool has_id = false;

  explicit Call(const std::string& line) : callback(line.substr(0, line.find(' '))) {
    const std::string last = line.substr(line.rfind(' ') + 1);
    begins = text::starts_with(callback, "begin_") || callback == "push_profile_region";
    ends = text::starts_with(callback, "end_") || callback == "pop_profile_region";
    has_id = text::contains(callback, "parallel") || text::contains(callback, "fence");
    const std::string kind = callback.substr(callback.find('_') + 1);
    what = has_id ? kind + " " + last : begins || ends ? kind : last;
  }
};

class StrictTool {
 public:
  bool accepts(const std::string& line) {
    const Call call(line);
    if (call.begins) stack_.push_back(call.what);
    if (call.ends) return close(call.what);
    if (text::contains(call.callback, "_section")) return section(call);
    if (text::contains(call.callback, "allocate_data")) return memory(call, line);
    if (call.callback == "finalize_library") return stack_.empty() && running_.empty();
    return call.callback != "concurrent";
  }

 private:
  bool close(const std::string& what) {
    if (stack_.empty() || stack_.back() != what) return false;
    stack_.pop_back();
    return true;
  }

  bool section(const Call& call) {
    const std::string& id = call.what;
    if (call.callback == "create_profile_section") return sections_.insert(id).second;
    if (sections_.count(id) == 0) return false;
    const auto running = running_.find(id);
    if (call.callback == "start_profile_section") {
      running_.insert(id);
    } else if (call.callback == "stop_profile_section") {
      if (running == running_.end()) return false;
      running_.erase(running);
    } else {
      sections_.erase(id);
      return running == running_.end();
    }
    return true;
  }

  bool memory(const Call& call, const std::string& line) {
    const std::vector<std::string_view> words = text::split(line, ' ');
    const std::string address(words[words.size() - 2]);
    if (call.callback == "allocate_data") return sizes_.emplace(address, call.what).second;
    const auto known = sizes_.extract(address);
    return !known.empty() && known.mapped() == call.what;
  }

  Lines stack_;
  std::set<std::string> sections_;
  std::multiset<std::string> running_;
  std::map<std::string, std::string> sizes_;
};

std::string at(std::size_t index, const Lines& lines) {
  return "call " + std::to_string(index + 1) + ": " + lines[index];
}

}  // namespace

std::string pairing_fault(const ChainRun& run, const std::string& tool) {
  const Lines lines = run.after(tool + " ");
  std::set<std::string> open;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Call call(lines[i]);
    if (call.has_id && call.begins) open.insert(call.what);
    if (call.has_id && call.ends && open.erase(call.what) == 0) return at(i, lines);
  }
  const bool finalized = std::count(lines.begin(), lines.end(), "finalize_library") == 1 &&
                         lines.back() == "finalize_library";
  return finalized ? "" : "not finalized once and last";
}

std::string nesting_fault(const ChainRun& run, const std::string& tool) {
  const Lines lines = run.after(tool + " ");
  StrictTool strict;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!strict.accepts(lines[i])) return at(i, lines);
  }
  return pairing_fault(run, tool);
}

}  // namespace ko_test
