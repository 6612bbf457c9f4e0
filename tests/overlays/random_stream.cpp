#include "tests/overlays/random_stream.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include "tests/overlays/crew.hpp"
#include "tests/overlays/dice.hpp"

namespace ko_test {
namespace {

using Action = Step::Action;

int any_of(int threads, Dice& dice) {
  return static_cast<int>(dice.below(static_cast<std::size_t>(threads)));
}

// A kernel's choice gives its device, its kind and its name.
constexpr std::array devices{cuda, openmp, serial};
constexpr std::uint32_t choices = 3 * 3 * 4;
Kind kind_of(std::uint32_t choice) { return static_cast<Kind>(choice / 3 % 3); }

/// One thread of the program, with the ids that it holds.
class Player {
 public:
  void play(const Step& step, const FakeKokkos& kokkos) {
    const std::uint32_t choice = step.choice;
    const std::string number = std::to_string(choice % 4);
    const std::uintptr_t address = 0x1000 + choice / 2;
    switch (step.action) {
      case Action::push:
        return kokkos.push("r" + number);
      case Action::pop:
        return kokkos.pop();
      case Action::begin_kernel:
        return kernels_.push_back(kokkos.begin("k" + number, devices[choice % 3], kind_of(choice)));
      case Action::end_older_kernel:
        if (!kernels_.empty()) std::swap(kernels_[choice % kernels_.size()], kernels_.back());
        [[fallthrough]];
      case Action::end_kernel:
        return kokkos.end(take(kernels_), kind_of(choice));
      case Action::end_unknown_kernel:
        return kokkos.end(std::array<std::uint64_t, 4>{0, 101, UINT64_MAX, taken_}[choice % 4]);
      case Action::begin_copy:
        return kokkos.begin_copy();
      case Action::end_copy:
        return kokkos.end_copy();
      case Action::begin_fence:
        return kokkos.call("begin_fence", "f", cuda, &fences_.emplace_back());
      case Action::end_fence:
        return kokkos.call("end_fence", take(fences_));
      case Action::allocate:
        return kokkos.allocate("v", address, 8 + choice % 2);
      case Action::deallocate:
        return kokkos.deallocate("v", address, 8 + choice % 2);
      case Action::create_section:
        return sections_.push_back(kokkos.create_section("s"));
      case Action::start_section:
        return kokkos.call("start_profile_section", section());
      case Action::stop_section:
        return kokkos.call("stop_profile_section", section());
      case Action::destroy_section:
        return kokkos.call("destroy_profile_section", static_cast<std::uint32_t>(take(sections_)));
      default:
        return kokkos.call("profile_event", "mark");
    }
  }

 private:
  /// With none left, an id that was used before, and maybe for something else.
  std::uint64_t take(std::vector<std::uint64_t>& ids) {
    if (ids.empty()) return taken_;
    taken_ = ids.back();
    ids.pop_back();
    return taken_;
  }
  std::uint32_t section() const {
    return static_cast<std::uint32_t>(sections_.empty() ? taken_ : sections_.back());
  }

  std::vector<std::uint64_t> kernels_;
  std::vector<std::uint64_t> fences_;
  std::vector<std::uint64_t> sections_;
  std::uint64_t taken_ = 0;
};

class CleanWriter {
 public:
  CleanWriter(std::uint32_t seed, int threads) : dice_(seed), threads_(threads) {}

  Stream write() {
    while (stream_.size() < 200) block({});
    return stream_;
  }

 private:
  struct Place {
    int thread = 0;
    std::uint32_t depth = 0;
    bool any_thread = true;
    bool in_host_kernel = false;
  };

  void block(Place place) {
    if (place.any_thread) place.thread = any_of(threads_, dice_);
    std::uint32_t choice = dice_.below(choices);
    const std::uint32_t kind = dice_.below(6);
    Place inside = place;
    inside.any_thread = place.any_thread && place.thread == 0 && kind == 0;
    ++inside.depth;
    if (kind == 0) return wrap({Action::push}, {Action::pop}, choice, inside);
    if (kind == 1) return wrap({Action::begin_copy}, {Action::end_copy}, choice, inside);
    if (kind == 2) return wrap({Action::begin_fence}, {Action::end_fence}, choice, inside);
    if (kind == 3) return wrap({Action::allocate}, {Action::deallocate}, 2 * place.depth, inside);
    if (kind == 4) {
      return wrap({Action::create_section, Action::start_section, Action::mark},
                  {Action::stop_section, Action::destroy_section}, choice, inside);
    }
    // A device kernel within a host kernel cannot be fenced, which is worth a warning.
    if (place.in_host_kernel && devices[choice % 3] == cuda) ++choice;
    inside.in_host_kernel = devices[choice % 3] != cuda;
    wrap({Action::begin_kernel}, {Action::end_kernel}, choice, inside);
  }

  void wrap(const std::vector<Action>& before, const std::vector<Action>& after,
            std::uint32_t choice, const Place& inside) {
    for (const Action action : before) stream_.push_back({inside.thread, action, choice});
    for (std::uint32_t n = inside.depth < 5 ? dice_.below(3) : 0; n > 0; --n) block(inside);
    for (const Action action : after) stream_.push_back({inside.thread, action, choice});
  }

  Dice dice_;
  int threads_;
  Stream stream_;
};

/// The index of the step after the last one taken.
std::size_t play_until_thread_ends(const Stream& steps, std::size_t index, Player& player,
                                   const FakeKokkos& kokkos) {
  for (; index < steps.size() && steps[index].action != Action::end_thread; ++index) {
    player.play(steps[index], kokkos);
  }
  return index + 1;
}

}  // namespace

/// Each seed has weights of its own, so that some streams leak and others mostly have extra ends.
Stream wild_stream(std::uint32_t seed, int threads, std::size_t length) {
  Dice dice(seed);
  std::vector<Action> urn;
  for (std::uint8_t action = 0; action < static_cast<std::uint8_t>(Action::count); ++action) {
    const bool common = static_cast<Action>(action) <= Action::end_kernel;
    urn.insert(urn.end(), common ? 3 + dice.below(10) : 1 + dice.below(3), Action{action});
  }
  // Once a host kernel has leaked nothing is fenced any more, so half the streams have none.
  const bool device_only = dice.below(2) == 0;
  Stream stream;
  for (int thread = 0; stream.size() < length;) {
    if (dice.below(4) == 0) thread = any_of(threads, dice);
    const Action action = urn[dice.below(urn.size())];
    std::uint32_t choice = dice.below(choices);
    if (device_only && action == Action::begin_kernel) choice -= choice % 3;
    stream.push_back({thread, action, choice});
  }
  return stream;
}

Stream clean_stream(std::uint32_t seed, int threads) { return CleanWriter(seed, threads).write(); }

std::size_t count_of(const Stream& stream, Action action) {
  return static_cast<std::size_t>(std::count_if(
      stream.begin(), stream.end(), [&](const Step& step) { return step.action == action; }));
}

Program in_order(Stream stream) {
  return [steps = std::move(stream)](const FakeKokkos& kokkos) {
    std::map<int, Player> players;
    Crew crew;
    for (const Step& step : steps) {
      if (step.action == Action::end_thread) {
        crew.retire(step.thread);
      } else {
        crew.on(step.thread, [&] { players[step.thread].play(step, kokkos); });
      }
    }
  };
}

Program racing(Stream stream) {
  return [steps = std::move(stream)](const FakeKokkos& kokkos) {
    std::map<int, Stream> own;
    for (const Step& step : steps) own[step.thread].push_back(step);
    const auto play = [&](const Stream& share, bool on_new_threads) {
      Player player;
      for (std::size_t index = 0; index < share.size();) {
        const auto stretch = [&] { index = play_until_thread_ends(share, index, player, kokkos); };
        on_new_threads ? std::thread(stretch).join() : stretch();
      }
    };
    const Stream home = own[0];
    own.erase(0);
    std::vector<std::thread> threads;
    threads.reserve(own.size());
    for (const auto& share : own) threads.emplace_back(play, share.second, true);
    play(home, false);
    for (std::thread& thread : threads) thread.join();
  };
}

}  // namespace ko_test
