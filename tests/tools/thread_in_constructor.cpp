// A library whose constructor waits for a thread that pushes a region. The loader's lock is held
// meanwhile.
#include <thread>

extern "C" [[gnu::visibility("default")]] void kokkosp_push_profile_region(const char* name);

namespace {

[[gnu::constructor]] void load() { std::thread(kokkosp_push_profile_region, "loading").join(); }

}  // namespace
