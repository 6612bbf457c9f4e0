#include "cli/diff/formats.hpp"

namespace kokkos_overlays::cli {

using analysis::Verdict;

const char* name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::slower:
      return "slower";
    case Verdict::faster:
      return "faster";
    case Verdict::within_error:
      return "within error";
    case Verdict::is_new:
      return "new";
    case Verdict::missing:
      return "missing";
    case Verdict::cannot_tell:
      break;
  }
  return "cannot tell";
}

}  // namespace kokkos_overlays::cli
