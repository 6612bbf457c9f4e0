// Forwards the events that carry ids. A tool's id can be anything, so Kokkos gets one of ours, and
// each tool gets its own back at the end.
#include <map>
#include <mutex>

#include "chainer/delivery.hpp"
#include "chainer/span_table.hpp"

namespace kokkos_overlays::detail {
namespace {

using Slot = SpanSlot<Delivered> ThreadState::*;

template <Slot slot>
void begin_span(ThreadState& thread, std::uint64_t own_id, Callback begin, Callback end,
                const BeginFence& arguments) {
  if ((route.exported & set_of(begin, end)) != 0) {
    if ((thread.*slot).occupied()) SpanTable<Delivered, slot>::instance().displace(thread);
    Delivered& span = (thread.*slot).payload;
    span.end = end;
    span.device = arguments.device;
    // A tool that writes no id gets back what Kokkos had put there.
    const std::uint64_t unwritten = arguments.id != nullptr ? *arguments.id : 0;
    std::fill_n(span.ids.begin(), chain().branches.size(), unwritten);
    for_each_branch(thread, begin, arguments.device, [&](std::size_t index, Function function) {
      call(function, BeginFence{arguments.name, arguments.device, &span.ids[index]});
    });
    (thread.*slot).occupy(own_id);
  }
  if (arguments.id != nullptr) *arguments.id = own_id;
}

/// The end goes to the callback that matches the begin, whichever kind Kokkos ended it with.
template <Slot slot>
void end_span(ThreadState& thread, std::uint64_t own_id) {
  const auto deliver_end = [&](const Delivered& span) {
    for_each_branch(thread, span.end, span.device, [&](std::size_t index, Function function) {
      call(function, EndFence{span.ids[index]});
    });
  };
  if (own_id != id_vacant && (thread.*slot).vacate(own_id)) {
    deliver_end((thread.*slot).payload);
  } else if (const auto span = SpanTable<Delivered, slot>::instance().close(own_id)) {
    deliver_end(*span);
  }
}

/// The ids that a tee's branches gave to each section. With one next library, its id is simply
/// ours.
class Sections {
 public:
  using Ids = std::array<std::uint32_t, max_branches>;

  static Sections& instance() {
    static auto* sections = new Sections;
    return *sections;
  }

  std::uint32_t add(const Ids& ids) {
    const Lock lock(mutex_);
    constexpr std::size_t most = 1U << 18U;  // Programs forget to destroy sections.
    if (live_.size() >= most) live_.erase(live_.begin());
    live_[++last_] = ids;
    return last_;
  }

  std::optional<Ids> find(std::uint32_t id, bool and_forget) {
    const Lock lock(mutex_);
    const auto found = live_.find(id);
    if (found == live_.end()) return std::nullopt;
    const Ids ids = found->second;
    if (and_forget) live_.erase(found);
    return ids;
  }

 private:
  std::mutex mutex_;
  std::map<std::uint32_t, Ids> live_;
  std::uint32_t last_ = 0;
};

template <class Event>
void forward_section_event(callback_chainer& next, const Event& event) {
  if (chain().branches.size() <= 1) return forward<Event>(next, event);
  const auto ids = Sections::instance().find(event.id, std::is_same_v<Event, DestroySection>);
  if (!ids) return;
  for_each_branch(next, callback_of(event), 0, [&](std::size_t index, Function function) {
    call(function, Event{(*ids)[index]});
  });
}

}  // namespace

void begin_kernel_in_branches(callback_chainer& next, KernelKind kind, const char* name,
                              std::uint32_t device, std::uint64_t* id) {
  ThreadState& thread = state_of(next);
  begin_span<&ThreadState::kernel>(thread, thread.new_kernel_id(device) | id_forwarded,
                                   kind_info(kind).begin, kind_info(kind).end, {name, device, id});
}

void end_kernel_in_branches(callback_chainer& next, std::uint64_t id) {
  if ((route.exported & (kernel_begins | kernel_ends)) == 0) return;
  end_span<&ThreadState::kernel>(state_of(next), id);
}

void forward(callback_chainer& next, const BeginFence& event) {
  ThreadState& thread = state_of(next);
  begin_span<&ThreadState::fence_span>(thread, thread.last_fence_id += id_step,
                                       Callback::begin_fence, Callback::end_fence, event);
}

void forward(callback_chainer& next, const EndFence& event) {
  if ((route.exported & fence_callbacks) == 0) return;
  end_span<&ThreadState::fence_span>(state_of(next), event.id);
}

void forward(callback_chainer& next, const CreateSection& event) {
  if (chain().branches.size() <= 1 || event.id == nullptr)
    return forward<CreateSection>(next, event);
  Sections::Ids ids{};
  ids.fill(*event.id);
  for_each_branch(next, callback_of(event), 0, [&](std::size_t index, Function function) {
    call(function, CreateSection{event.name, &ids[index]});
  });
  *event.id = Sections::instance().add(ids);
}

void forward(callback_chainer& next, const StartSection& event) {
  forward_section_event(next, event);
}
void forward(callback_chainer& next, const StopSection& event) {
  forward_section_event(next, event);
}
void forward(callback_chainer& next, const DestroySection& event) {
  forward_section_event(next, event);
}

}  // namespace kokkos_overlays::detail
