// Pairs the events that need a partner but need not nest: allocations and sections.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "overlays/guard/nesting.hpp"

namespace kokkos_overlays::guard {

/// The caller holds the ToolLock.
class Resources {
 public:
  Resources(Repairs& repairs, const Nesting& nesting) : repairs_(repairs), nesting_(nesting) {}

  void on(const Allocate& event, callback_chainer& next);
  void on(const Deallocate& event, callback_chainer& next);
  void on(const CreateSection& event, callback_chainer& next);
  void on(const StartSection& event, callback_chainer& next);
  void on(const StopSection& event, callback_chainer& next);
  void on(const DestroySection& event, callback_chainer& next);

  /// Allocations stay: a leak is what a memory tool is there to show.
  void stop_all_sections(callback_chainer& next);

 private:
  struct Allocation {
    std::string label;
    std::uint64_t bytes = 0;
    std::uint64_t count = 0;  ///< Empty allocations may all have the null address.
  };
  struct Section {
    std::string name;
    std::uint64_t created = 0;  ///< A tool may give all its sections one id.
    std::uint64_t running = 0;
  };

  void stop(std::uint32_t id, Section& section, callback_chainer& next);
  void note_lone_section(const char* action, std::uint32_t id);

  Repairs& repairs_;
  const Nesting& nesting_;
  std::map<std::pair<const void*, std::string>, Allocation> allocations_;
  std::map<std::uint32_t, Section> sections_;
  std::uint32_t last_section_ = 0;
};

}  // namespace kokkos_overlays::guard
