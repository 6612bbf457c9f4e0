#include "overlays/guard/nesting.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::guard {
namespace {

using support::quote;

constexpr std::size_t most_listed = 5;

/// Enough of a name for a message, and as much as is ever demangled.
std::string abridged(const char* name) {
  constexpr std::size_t longest = 4096;
  return name != nullptr ? std::string(name, strnlen(name, longest)) : std::string();
}

std::string noun(Kind kind) {
  constexpr std::array<const char*, 4> nouns{"region", "kernel", "deep copy", "fence"};
  return nouns[static_cast<std::size_t>(kind)];
}

std::string describe(Kind kind, const std::string& name) {
  return noun(kind) + (kind == Kind::copy ? " to " : " ") +
         quote(kind == Kind::kernel ? support::readable_name(name) : name);
}

void add_distinct(std::vector<std::string>& texts, std::string text) {
  if (std::find(texts.begin(), texts.end(), text) == texts.end()) texts.push_back(std::move(text));
}

}  // namespace

std::string Nesting::where() const {
  for (auto span = stack_.rbegin(); span != stack_.rend(); ++span) {
    if (span->kind == Kind::region) return "in region " + quote(span->name);
  }
  return "outside any region";
}

/// A pop carries no name, so any region pushed lately may be the one that lacks its pop.
std::string Nesting::describe_too_deep(const char* name) const {
  std::vector<std::string> suspects{abridged(name)};
  if (!last_closed_region_.empty()) add_distinct(suspects, last_closed_region_);
  for (auto span = stack_.rbegin(); span != stack_.rend() && suspects.size() < most_listed;
       ++span) {
    if (span->kind == Kind::region) add_distinct(suspects, span->name);
  }
  return "more than " + std::to_string(deepest) +
         " regions are open, and deeper ones are dropped. A pop is probably missing for one of: " +
         support::quote_some(suspects) + ".";
}

std::string Nesting::describe_left_open(std::size_t from, const char* when) const {
  std::vector<std::string> spans;
  for (std::size_t i = from; i < stack_.size() && spans.size() < most_listed; ++i) {
    if (!stack_[i].popped) add_distinct(spans, describe(stack_[i].kind, stack_[i].name));
  }
  return "closed what was left open " + std::string(when) + ": " + support::join(spans, ", ") +
         (stack_.back().kind != Kind::region ? ", " + where() : "") + ".";
}

void Nesting::note_unpaired(End end) {
  if (end.kind != Kind::region) {
    repairs_.note(Repair::lone_end, [&] {
      return "dropped the end of a " + noun(end.kind) + " that is not open, " + where() + ".";
    });
  } else if (end.key == unpaired) {  // Any other region is one that we closed early.
    repairs_.note(Repair::lone_pop, [&] {
      return "dropped a pop that has no push on its thread, " +
             (last_closed_region_.empty() ? where()
                                          : "after region " + quote(last_closed_region_)) +
             ".";
    });
  }
}

std::optional<std::size_t> Nesting::find(End end) const {
  for (std::size_t index = stack_.size(); index-- > 0;) {
    if (stack_[index].kind == end.kind && stack_[index].key == end.key) return index;
  }
  return std::nullopt;
}

bool Nesting::is_innermost(const Thread& thread) const {
  return !stack_.empty() && stack_.back().thread == &thread;
}

bool Nesting::is_blocked(const Thread& thread) const {
  return !stack_.empty() && stack_.back().exclusive && !is_innermost(thread);
}

bool Nesting::has_room_for_region(const Thread& thread) const {
  return open_regions_ < deepest && thread.has_room_for_region();
}

bool Nesting::admit(Kind kind, const char* name, callback_chainer& next, const Thread& thread) {
  if (is_blocked(thread)) {
    repairs_.note(Repair::overlap, [&] {
      return "dropped the " + describe(kind, abridged(name)) + " " + where() +
             ", because it overlaps another thread's " +
             describe(stack_.back().kind, stack_.back().name) + ".";
    });
    return false;
  }
  if (kind == Kind::region && !has_room_for_region(thread)) {
    repairs_.note(Repair::too_deep, [&] { return describe_too_deep(name); });
    return false;
  }
  // Nothing else really nests so deep, so the innermost of them has lost its end.
  while (kind != Kind::region && stack_.size() - open_regions_ >= deepest) {
    close_left_open(stack_.size() - 1, next, "with too many others");
  }
  return true;
}

void Nesting::open(Kind kind, Key key, const char* name, const Thread& thread,
                   std::uint32_t device) {
  const bool exclusive =
      kind != Kind::region || !thread.is_home || (!stack_.empty() && stack_.back().exclusive);
  stack_.push_back({kind, key, &thread, abridged(name), device, exclusive});
  if (kind == Kind::region) ++open_regions_;
}

void Nesting::send_end(Span& span, callback_chainer& next) {
  if (std::exchange(span.ended, true)) return;
  switch (span.kind) {
    case Kind::region:
      return next(PopRegion{});
    case Kind::kernel:
      return next(EndKernel{{}, span.key});  // The chainer knows its kind.
    case Kind::copy:
      return next(EndDeepCopy{});
    case Kind::fence:
      return next(EndFence{span.key});
  }
}

void Nesting::close_top(callback_chainer& next) {
  Span span = std::move(stack_.back());
  stack_.pop_back();
  if (span.kind == Kind::region) {
    --open_regions_;
    last_closed_region_ = std::move(span.name);
  }
  send_end(span, next);
}

/// Here and in catch_up the span's true end is past, and a fence would not mend its time.
void Nesting::close_left_open(std::size_t from, callback_chainer& next, const char* when) {
  if (from == stack_.size()) return;
  const auto count = std::count_if(stack_.begin() + static_cast<std::ptrdiff_t>(from), stack_.end(),
                                   [](const Span& span) { return !span.popped; });
  const auto describe_all = [&] { return describe_left_open(from, when); };
  if (count > 0) repairs_.note(Repair::left_open, describe_all, static_cast<std::uint64_t>(count));
  const detail::UnfencedScope unfenced(next);
  while (stack_.size() > from) close_top(next);
}

void Nesting::catch_up(callback_chainer& next, Thread& thread) {
  const auto pop_waits = [&] { return is_innermost(thread) && stack_.back().popped; };
  if (thread.owed.empty() && !pop_waits()) return;
  const detail::UnfencedScope unfenced(next);
  while (pop_waits()) close_top(next);
  for (const End end : std::exchange(thread.owed, {})) finish(end, next, thread);
}

void Nesting::finish(End end, callback_chainer& next, const Thread& thread) {
  if (end.key == dropped) return;
  const std::optional<std::size_t> index = find(end);
  if (!index) return note_unpaired(end);
  if (end.kind == Kind::region && is_blocked(thread)) {
    stack_[*index].popped = true;
    repairs_.note(Repair::late_pop, [&] {
      return "put off the pop of region " + quote(stack_[*index].name) +
             " until another thread's " + describe(stack_.back().kind, stack_.back().name) +
             " has ended.";
    });
    return;
  }
  close_left_open(
      *index + 1, next,
      end.kind == Kind::region ? "within a region that was popped" : "within a span that ended");
  close_top(next);
}

void Nesting::close_own(callback_chainer& next, const Thread& thread, const char* when) {
  std::size_t from = stack_.size();
  while (from > 0 && stack_[from - 1].thread == &thread) --from;
  close_left_open(from, next, when);
}

void Nesting::end_own_ahead(callback_chainer& next, const Thread& thread) {
  const detail::UnfencedScope unfenced(next);
  for (auto span = stack_.rbegin(); span != stack_.rend() && span->thread == &thread; ++span) {
    send_end(*span, next);
  }
}

void Nesting::close_all(callback_chainer& next) { close_left_open(0, next, "at the end"); }

void Nesting::abandon_all() {
  if (stack_.empty()) return;
  const auto describe_top = [&] {
    return "left it to the tool to close another thread's " +
           describe(stack_.back().kind, stack_.back().name) + ".";
  };
  repairs_.note(Repair::abandoned, describe_top, stack_.size());
}

void Nesting::on(const PushRegion& event, callback_chainer& next, Thread& thread) {
  if (!admit(Kind::region, event.name, next, thread)) return thread.drop(event);
  thread.begin(event, ++last_key_);
  open(Kind::region, last_key_, event.name, thread);
  next(event);
}

void Nesting::on(const BeginDeepCopy& event, callback_chainer& next, Thread& thread) {
  if (!admit(Kind::copy, event.to_label, next, thread)) return thread.drop(event);
  thread.begin(event, ++last_key_);
  open(Kind::copy, last_key_, event.to_label, thread);
  next(event);
}

void Nesting::on(const BeginKernel& event, callback_chainer& next, Thread& thread) {
  if (!admit(Kind::kernel, event.name, next, thread)) return;
  next(event);
  open(Kind::kernel, *event.id, event.name, thread, event.device);
}

void Nesting::on(const BeginFence& event, callback_chainer& next, Thread& thread) {
  if (event.id == nullptr) return;  // Nothing could ever end it.
  if (!admit(Kind::fence, event.name, next, thread)) return Thread::drop(event);
  next(event);
  open(Kind::fence, *event.id, event.name, thread);
}

std::optional<std::uint32_t> Nesting::would_forward(const PushRegion&, const Thread& thread) const {
  if (is_blocked(thread) || !has_room_for_region(thread)) return std::nullopt;
  return 0;
}

std::optional<std::uint32_t> Nesting::would_forward(const PopRegion&, const Thread& thread) const {
  if (is_blocked(thread) || !find({Kind::region, thread.top_region()})) return std::nullopt;
  return 0;
}

std::optional<std::uint32_t> Nesting::would_forward(const BeginKernel& event,
                                                    const Thread& thread) const {
  if (is_blocked(thread)) return std::nullopt;
  return event.device;
}

std::optional<std::uint32_t> Nesting::would_forward(const EndKernel& event, const Thread&) const {
  const std::optional<std::size_t> index = find(Thread::end(event));
  if (!index) return std::nullopt;
  return stack_[*index].device;
}

}  // namespace kokkos_overlays::guard
