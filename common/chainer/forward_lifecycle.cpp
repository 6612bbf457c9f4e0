// Forwards the events of start-up and shutdown.
#include "chainer/delivery.hpp"
#include "kokkos_overlays/messages.hpp"

namespace kokkos_overlays::detail {
namespace {

/// Tools built from kokkos-tools before April 2024 expect a pointer to the actions. On x86-64 one
/// call suits both kinds: the struct travels on the stack, and the pointer in the second register.
void provide_actions(Function function, const ProvideToolActions& event) {
#if defined(__x86_64__)
  static ToolActions lasting;
  lasting = event.actions;
  using BothForms = void (*)(std::uint32_t, ToolActions, ToolActions*);
  reinterpret_cast<BothForms>(function)(event.count, event.actions, &lasting);
#else
  // AArch64 passes so large a struct by address anyway.
  call(function, event);
#endif
}

std::string describe_fencing(const Branch& branch) {
  if (branch.overlay != nullptr) return "asks the first overlay for the fences that it needs";
  return branch.wants_fences ? "requires global fencing, which the first overlay does for it"
                             : "needs no global fencing";
}

}  // namespace

void forward(callback_chainer& next, const Init& event) {
  for_each_branch(next, callback_of(event), 0, [&](std::size_t index, Function function) {
    Init theirs = event;
    theirs.load_sequence = static_cast<int>(chain().branches[index].position);
    call(function, theirs);
  });
}

void forward(callback_chainer& next, const RequestToolSettings& event) {
  for_each_branch(next, callback_of(event), 0, [&](std::size_t index, Function function) {
    ToolSettings settings{true, {}};
    call(function, RequestToolSettings{event.count, &settings});
    chain().branches[index].wants_fences = settings.requires_global_fencing;
  });
  update_route();
  if (!chain().verbose) return;
  for (const Branch& branch : chain().branches) {
    inform("chain: entry " + std::to_string(branch.position + 1) + " " + describe_fencing(branch));
  }
}

void forward(callback_chainer& next, const ProvideToolActions& event) {
  for_each_branch(next, callback_of(event), 0,
                  [&](std::size_t, Function function) { provide_actions(function, event); });
}

void forward(callback_chainer& next, const Finalize& event) {
  forward<Finalize>(next, event);
  route.direct = 0;
  route.exported = 0;
}

void forward(callback_chainer&, const Exit& event) {
  const std::vector<Branch>& branches = chain().branches;
  for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
    if (branch->overlay != nullptr) branch->overlay->exit(event.status);
  }
}

}  // namespace kokkos_overlays::detail
