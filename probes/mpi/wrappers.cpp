#include "probes/mpi/wrappers.hpp"

#include <utility>

namespace kokkos_overlays::probes::mpi {
namespace {

constexpr std::size_t most_targets = 4;

Handler handler = nullptr;
/// An entry never changes once its wrapper is in use.
std::array<Target, functions.size() * most_targets> targets;

template <std::size_t>
using Argument = Word;

/// A wrapper has exactly the function's number of arguments. With more, it would read and might
/// change the stack of its caller.
template <class Places>
struct WithArguments;
template <std::size_t... place>
struct WithArguments<std::index_sequence<place...>> {
  static int invoke(Word address, [[maybe_unused]] const Word* arguments) {
    return reinterpret_cast<int (*)(Argument<place>...)>(address)(arguments[place]...);
  }

  [[gnu::noinline]] static int dispatch(Argument<place>... values, std::size_t index) {
    const std::array<Word, sizeof...(place)> arguments{values...};
    return handler({functions[index / most_targets], targets[index], arguments.data(), invoke});
  }

  template <std::size_t index>
  static int wrapper(Argument<place>... values) {
    return dispatch(values..., index);
  }
};

template <std::size_t index>
using WrappersOf =
    WithArguments<std::make_index_sequence<functions[index / most_targets].signature.size()>>;

template <std::size_t... index>
Word wrapper_at(std::size_t wanted, std::index_sequence<index...>) {
  static const std::array<Word, sizeof...(index)> all{
      reinterpret_cast<Word>(&WrappersOf<index>::template wrapper<index>)...};
  return all[wanted];
}

}  // namespace

void set_handler(Handler new_handler) { handler = new_handler; }

Word wrapper_for(const Function& function, const Target& target) {
  const auto first = static_cast<std::size_t>(&function - functions.data()) * most_targets;
  for (std::size_t index = first; index < first + most_targets; ++index) {
    Target& known = targets[index];
    if (known.address == 0) known = target;
    if (known.address == target.address && known.has_large_counts == target.has_large_counts)
      return wrapper_at(index, std::make_index_sequence<targets.size()>());
  }
  return 0;
}

}  // namespace kokkos_overlays::probes::mpi
