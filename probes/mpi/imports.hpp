// The entries of global offset tables through which loaded objects call MPI.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "probes/mpi/call.hpp"

namespace kokkos_overlays::probes::mpi {

struct Import {
  Word* entry;
  std::string symbol;
  const Function* function;
  bool has_large_counts;
  /// An executable that is not position-independent, and takes the function's address, makes a stub
  /// of its own the address for the whole process. It is 0 for any other import.
  Word stub;
};

/// The executable or a shared library.
struct Object {
  std::string path;  ///< It is empty for the executable.
  Word base = 0;
  Word begin = ~Word{0};
  Word end = 0;
  std::vector<Import> imports;

  bool contains(Word address) const { return address >= begin && address < end; }
};

/// Lists the loaded objects again and again, and reads each one's relocations once.
class ObjectList {
 public:
  /// Whether the process has loaded anything since the last update.
  bool has_changed() const;
  void update();
  /// It is null for an address outside all objects.
  const Object* owner_of(Word address) const;
  /// In the order of loading. Those that an earlier update has read have no imports.
  const std::vector<Object>& objects() const { return objects_; }

 private:
  std::vector<Object> objects_;
  std::uint64_t loads_ = 0;
  std::uint64_t unloads_ = 0;
};

/// Whether the loader has called this code, as it does a library's constructor. A Pin would then
/// run other constructors before their time.
bool is_within_loader();

/// Keeps an object loaded. It first waits for any other thread that is still relocating it.
class Pin {
 public:
  explicit Pin(const Object& object);
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin();

  /// It is false if the object has gone.
  bool holds() const { return holds_; }
  /// The symbol's definition in the object or in those that it depends on, or 0.
  Word find(const std::string& symbol) const;

 private:
  void* handle_;
  bool holds_ = false;
};

/// Writes to an entry, and leaves the protection of its page as it was. Returns false if the system
/// forbids that.
bool rewrite(Word* entry, Word value);

}  // namespace kokkos_overlays::probes::mpi
