// Stands in for a shared Kokkos and a program that links it: record goes by the library's name.
#pragma GCC visibility push(default)
int kokkos_stand_in();
#pragma GCC visibility pop

#ifdef LIBRARY
int kokkos_stand_in() { return 0; }
#else
int main() { return kokkos_stand_in(); }
#endif
