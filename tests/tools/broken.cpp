// Libraries that an overlay must refuse.
#pragma GCC visibility push(default)
extern "C" {

#ifdef UNDEFINED_SYMBOL
void symbol_that_nobody_defines();
void kokkosp_finalize_library() { symbol_that_nobody_defines(); }
#else
int this_is_no_kokkos_tool() { return 0; }
#endif
}
#pragma GCC visibility pop
