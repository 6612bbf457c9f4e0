// Leads the MPI calls of a running program through a handler, by rewriting offset tables.
//
// A plugin is loaded after the MPI library, so it is too late for interposing symbols. The tables
// are never restored. A plugin has one interceptor, and those of several plugins wrap each other.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "probes/mpi/imports.hpp"

namespace kokkos_overlays::probes::mpi {

struct Coverage {
  std::optional<std::string> library;  ///< As it calls itself, such as `Open MPI v4.1.4`.
  bool intercepts = false;
  /// Why calls are missed, as a clause. It is empty if none is known to be.
  std::optional<std::string> missed;
};

class Interceptor {
 public:
  explicit Interceptor(Handler handler);

  /// Intercepts the calls of the objects that have been loaded since the last scan. It returns
  /// false, in nanoseconds, if there are none. Otherwise it may take the loader's lock. Only one
  /// thread may call it. An object that is loaded and unloaded between two scans is missed.
  bool scan();
  /// `has_peers` says that the process is one of several ranks, and so should have an MPI.
  Coverage coverage(bool has_peers) const;

 private:
  void intercept(const Object& object);
  bool uses_our_library(const Pin& importer);
  Word resolve(const Pin& importer, const std::string& symbol) const;
  bool leads_to_library(Word address) const;
  Word predict(const Object& object, const Pin& pin, const std::string& symbol) const;
  void miss(const Object& object, const std::string& cause);

  ObjectList list_;
  Queries queries_;
  Coverage coverage_;
  bool is_first_scan_ = true;
  std::set<Word> stubs_;
  std::set<Word> pmpi_callers_;  ///< The bases of the objects that are tools or bindings.
  /// What each rewritten entry led to before.
  std::map<std::pair<Word*, const Function*>, Word> rewritten_;
};

}  // namespace kokkos_overlays::probes::mpi
