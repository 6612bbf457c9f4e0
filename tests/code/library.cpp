// A library that works in a function called NAME.
#include "tests/code/burn.hpp"

extern "C" {
[[gnu::noinline]] void NAME() { ko_test::burn<1>(0.15); }
[[gnu::visibility("default")]] void enter() { NAME(); }
}
