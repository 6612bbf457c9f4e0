#include "overlays/guard/nesting.hpp"

#include <algorithm>
#include <cstring>

#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::guard {
namespace {

using detail::quote;

/// The id of a fence that we dropped; the chainer never gives it out.
constexpr std::uint64_t dropped_fence = detail::id_vacant;

/// Enough of a name for a message.
std::string abridged(const char* name) {
  constexpr std::size_t longest = 1024;
  return name != nullptr ? std::string(name, strnlen(name, longest)) : std::string();
}

void add_distinct(std::vector<std::string>& texts, std::string text) {
  if (std::find(texts.begin(), texts.end(), text) == texts.end()) texts.push_back(std::move(text));
}

}  // namespace

std::optional<std::uint64_t> OpenOnThread::top() const {
  if (keys_.empty()) return std::nullopt;
  return beyond_ > 0 ? dropped : keys_.back();
}

std::string Nesting::describe(Kind kind, const char* name) {
  constexpr std::array<const char*, 4> nouns{"region ", "kernel ", "deep copy to ", "fence "};
  const std::string text = abridged(name);
  return nouns[static_cast<std::size_t>(kind)] +
         quote(kind == Kind::kernel ? detail::readable_name(text) : text);
}

std::string Nesting::where() const {
  for (auto span = stack_.rbegin(); span != stack_.rend(); ++span) {
    if (span->kind == Kind::region) return "in region " + quote(span->name);
  }
  return "outside any region";
}

std::optional<std::size_t> Nesting::find(Kind kind, std::uint64_t key) const {
  for (std::size_t index = stack_.size(); index-- > 0;) {
    if (stack_[index].kind == kind && stack_[index].key == key) return index;
  }
  return std::nullopt;
}

/// While a pop waits, new regions would keep burying it.
bool Nesting::is_blocked(Kind kind, const Thread& thread) const {
  return (holder_ != nullptr && holder_ != &thread) || (kind == Kind::region && waiting_pops_ > 0);
}

bool Nesting::admit(Kind kind, const char* name, callback_chainer& next, const Thread& thread) {
  if (is_blocked(kind, thread)) {
    repairs_.note(Repair::overlap, [&] {
      const Span& other = stack_.back();
      return "dropped the " + describe(kind, name) + " " + where() +
             ", because it overlaps another thread's " + describe(other.kind, other.name.c_str()) +
             ".";
    });
    return false;
  }
  if (kind != Kind::region) {
    // Nothing really nests so deep, so the innermost of them has lost its end.
    while (stack_.size() - open_regions_ >= OpenOnThread::deepest) {
      close_left_open(stack_.size() - 1, next, "with too many others");
    }
    return true;
  }
  if (open_regions_ < OpenOnThread::deepest && !thread.regions.is_full()) return true;
  repairs_.note(Repair::too_deep, [&] {
    // A pop carries no name, so any region pushed lately may be the one that lacks its pop.
    std::vector<std::string> suspects{abridged(name)};
    if (!last_closed_region_.empty()) add_distinct(suspects, last_closed_region_);
    for (auto span = stack_.rbegin(); span != stack_.rend() && suspects.size() < 5; ++span) {
      if (span->kind == Kind::region) add_distinct(suspects, span->name);
    }
    return "more than " + std::to_string(OpenOnThread::deepest) +
           " regions are open, and deeper ones are dropped. A pop is probably missing for one "
           "of: " +
           detail::quote_some(suspects) + ".";
  });
  return false;
}

void Nesting::open(Kind kind, std::uint64_t key, const char* name, callback_chainer& next,
                   const Thread& thread, std::uint32_t device) {
  stack_.push_back({kind, key, &thread, &detail::state_of(next), abridged(name), device});
  if (kind == Kind::region) {
    ++open_regions_;
  } else {
    holder_ = &thread;
  }
}

void Nesting::close_top(callback_chainer& next) {
  Span span = std::move(stack_.back());
  stack_.pop_back();
  switch (span.kind) {
    case Kind::region:
      --open_regions_;
      if (span.popped) --waiting_pops_;
      last_closed_region_ = std::move(span.name);
      next(PopRegion{});
      break;
    case Kind::kernel:
      next(EndKernel{{}, span.key});  // The chainer knows its kind.
      break;
    case Kind::copy:
      next(EndDeepCopy{});
      break;
    case Kind::fence:
      next(EndFence{span.key});
      break;
  }
  if (stack_.size() == open_regions_) holder_ = nullptr;
}

void Nesting::close_left_open(std::size_t from, callback_chainer& next, const char* when) {
  const auto first = stack_.begin() + static_cast<std::ptrdiff_t>(from);
  const auto count =
      std::count_if(first, stack_.end(), [](const Span& span) { return !span.popped; });
  const auto describe_all = [&] {
    std::vector<std::string> spans;
    for (auto span = first; span != stack_.end() && spans.size() < 5; ++span) {
      if (!span->popped) add_distinct(spans, describe(span->kind, span->name.c_str()));
    }
    const bool in_region = stack_.back().kind != Kind::region;
    return "closed what was left open " + std::string(when) + ": " + detail::join(spans, ", ") +
           (in_region ? ", " + where() : "") + ".";
  };
  if (count > 0) repairs_.note(Repair::left_open, describe_all, static_cast<std::uint64_t>(count));
  while (stack_.size() > from) close_top(next);
}

/// Above a kernel, copy or fence lie only spans of the same thread.
void Nesting::end(Kind kind, std::uint64_t key, callback_chainer& next) {
  const std::optional<std::size_t> index = find(kind, key);
  if (!index) {
    repairs_.note(Repair::lone_end, [&] {
      const char* noun = kind == Kind::kernel ? "kernel"
                         : kind == Kind::copy ? "deep copy"
                                              : "fence";
      return "dropped the end of a " + std::string(noun) + " that is not open, " + where() + ".";
    });
    return;
  }
  close_left_open(*index + 1, next, "within a span that ended");
  close_top(next);
}

void Nesting::catch_up(callback_chainer& next, const Thread& thread) {
  while (waiting_pops_ > 0 && stack_.back().popped &&
         (stack_.back().thread == &thread || !stack_.back().state->in_use.load())) {
    close_top(next);
  }
}

void Nesting::close_all(callback_chainer& next) { close_left_open(0, next, "at the end"); }

void Nesting::on(const PushRegion& event, callback_chainer& next, Thread& thread) {
  if (!admit(Kind::region, event.name, next, thread))
    return thread.regions.push(OpenOnThread::dropped);
  thread.regions.push(++last_key_);
  open(Kind::region, last_key_, event.name, next, thread);
  next(event);
}

void Nesting::on(const PopRegion&, callback_chainer& next, Thread& thread) {
  const std::optional<std::uint64_t> key = thread.regions.top();
  if (!key) {
    repairs_.note(Repair::lone_pop, [&] {
      return "dropped a pop that has no push on its thread, " +
             (last_closed_region_.empty() ? where()
                                          : "after region " + quote(last_closed_region_)) +
             ".";
    });
    return;
  }
  thread.regions.pop();
  const std::optional<std::size_t> index =
      *key != OpenOnThread::dropped ? find(Kind::region, *key) : std::nullopt;
  if (!index) return;  // We dropped it, or closed it early.

  std::size_t own = stack_.size();
  while (own > *index + 1 && stack_[own - 1].thread == &thread) --own;
  close_left_open(own, next, "within a region that was popped");
  if (stack_.size() == *index + 1) {
    close_top(next);
    return catch_up(next, thread);
  }
  stack_[*index].popped = true;
  ++waiting_pops_;
  repairs_.note(Repair::late_pop, [&] {
    return "put off the pop of region " + quote(stack_[*index].name) + " until another thread's " +
           describe(stack_.back().kind, stack_.back().name.c_str()) + " has ended.";
  });
}

void Nesting::on(const BeginKernel& event, callback_chainer& next, Thread& thread) {
  if (!admit(Kind::kernel, event.name, next, thread)) return;
  next(event);
  open(Kind::kernel, *event.id, event.name, next, thread, event.device);
}

void Nesting::on(const EndKernel& event, callback_chainer& next, Thread&) {
  end(Kind::kernel, event.id, next);
}

void Nesting::on(const BeginDeepCopy& event, callback_chainer& next, Thread& thread) {
  if (thread.copies.is_full() || !admit(Kind::copy, event.to_label, next, thread)) {
    return thread.copies.push(OpenOnThread::dropped);
  }
  thread.copies.push(++last_key_);
  open(Kind::copy, last_key_, event.to_label, next, thread);
  next(event);
}

void Nesting::on(const EndDeepCopy&, callback_chainer& next, Thread& thread) {
  const std::optional<std::uint64_t> key = thread.copies.top();
  if (key) thread.copies.pop();
  if (key != OpenOnThread::dropped) end(Kind::copy, key.value_or(OpenOnThread::dropped), next);
}

void Nesting::on(const BeginFence& event, callback_chainer& next, Thread& thread) {
  if (event.id == nullptr) return;  // Nothing could ever end it.
  if (!admit(Kind::fence, event.name, next, thread)) {
    *event.id = dropped_fence;
    return;
  }
  next(event);
  open(Kind::fence, *event.id, event.name, next, thread);
}

void Nesting::on(const EndFence& event, callback_chainer& next, Thread&) {
  if (event.id != dropped_fence) end(Kind::fence, event.id, next);
}

std::optional<std::uint32_t> Nesting::would_forward(const PushRegion&, const Thread& thread) const {
  if (is_blocked(Kind::region, thread) || open_regions_ >= OpenOnThread::deepest)
    return std::nullopt;
  return 0;
}

std::optional<std::uint32_t> Nesting::would_forward(const PopRegion&, const Thread& thread) const {
  const std::uint64_t key = thread.regions.top().value_or(OpenOnThread::dropped);
  if (key == OpenOnThread::dropped || !find(Kind::region, key) || stack_.back().thread != &thread) {
    return std::nullopt;
  }
  return 0;
}

std::optional<std::uint32_t> Nesting::would_forward(const BeginKernel& event,
                                                    const Thread& thread) const {
  return is_blocked(Kind::kernel, thread) ? std::nullopt : std::optional(event.device);
}

std::optional<std::uint32_t> Nesting::would_forward(const EndKernel& event, const Thread&) const {
  const std::optional<std::size_t> index = find(Kind::kernel, event.id);
  return index ? std::optional(stack_[*index].device) : std::nullopt;
}

}  // namespace kokkos_overlays::guard
