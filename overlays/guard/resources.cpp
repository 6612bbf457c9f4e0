#include "overlays/guard/resources.hpp"

#include "kokkos_overlays/experimental/chain.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::guard {
namespace {

using support::quote;

/// Kokkos's back ends allocate scratch space before they load the tool, and free it, mostly without
/// its label, when it has to grow. The program is not to blame for that.
bool is_scratch_space(std::string_view label) {
  return label == "[unlabeled]" || support::starts_with(label, "Kokkos::");
}

}  // namespace

void Resources::on(const Allocate& event, callback_chainer& next) {
  Allocation& known = allocations_[{event.address, std::string(event.space.view())}];
  if (known.count > 0 && event.address != nullptr) {
    repairs_.note(Repair::missing_free, [&] {
      return "freed " + quote(known.label) + ", whose address was allocated again " +
             nesting_.where() + ".";
    });
    next(Deallocate{event.space, known.label.c_str(), event.address, known.bytes});
    known.count = 0;
  }
  known = {event.label, event.bytes, known.count + 1};
  next(event);
}

void Resources::on(const Deallocate& event, callback_chainer& next) {
  const auto known = allocations_.find({event.address, std::string(event.space.view())});
  const char* label = event.label;
  if (known == allocations_.end()) {
    if (is_scratch_space(label)) return;
    repairs_.note(Repair::lone_free, [&] {
      return "dropped the deallocation of " + quote(label) + ", which was never announced, " +
             nesting_.where() + ".";
    });
    return;
  }
  // space-time-stack finds an allocation by its address and its size.
  const std::uint64_t bytes = event.address != nullptr ? known->second.bytes : event.bytes;
  if (bytes != event.bytes && !is_scratch_space(label)) {
    repairs_.note(Repair::wrong_size, [&] {
      return "corrected the deallocation of " + quote(label) + " from " +
             std::to_string(event.bytes) + " to the " + std::to_string(bytes) +
             " bytes that were allocated, " + nesting_.where() + ".";
    });
  }
  if (--known->second.count == 0) allocations_.erase(known);
  next(Deallocate{event.space, label, event.address, bytes});
}

void Resources::on(const CreateSection& event, callback_chainer& next) {
  if (event.id == nullptr) return;
  const auto creating = experimental::set_of(experimental::callback_of(event));
  if ((experimental::wanted_behind() & creating) == 0) *event.id = ++last_section_;
  next(event);
  Section& section = sections_[*event.id];
  section.name = event.name;
  ++section.created;
}

void Resources::note_lone_section(const char* action, std::uint32_t id) {
  repairs_.note(Repair::lone_section, [&] {
    const auto known = sections_.find(id);
    return "dropped the " + std::string(action) + " of " +
           (known != sections_.end()
                ? "section " + quote(known->second.name) + ", which is not running"
                : "a section that does not exist") +
           ", " + nesting_.where() + ".";
  });
}

void Resources::on(const StartSection& event, callback_chainer& next) {
  const auto known = sections_.find(event.id);
  if (known == sections_.end()) return note_lone_section("start", event.id);
  ++known->second.running;
  next(event);
}

void Resources::on(const StopSection& event, callback_chainer& next) {
  const auto known = sections_.find(event.id);
  if (known == sections_.end() || known->second.running == 0) {
    return note_lone_section("stop", event.id);
  }
  --known->second.running;
  next(event);
}

void Resources::on(const DestroySection& event, callback_chainer& next) {
  const auto known = sections_.find(event.id);
  if (known == sections_.end()) return note_lone_section("destruction", event.id);
  if (--known->second.created == 0) {
    stop(event.id, known->second, next);
    sections_.erase(known);
  }
  next(event);
}

void Resources::stop(std::uint32_t id, Section& section, callback_chainer& next) {
  for (; section.running > 0; --section.running) {
    repairs_.note(Repair::left_open, [&] {
      return "stopped section " + quote(section.name) + ", which was left running.";
    });
    next(StopSection{id});
  }
}

void Resources::stop_all_sections(callback_chainer& next) {
  for (auto& [id, section] : sections_) stop(id, section, next);
}

}  // namespace kokkos_overlays::guard
