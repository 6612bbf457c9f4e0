// Calls a real MPI on two ranks, with the fake Kokkos. Its first argument names what it does.
#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "tests/support/chain_run.hpp"

namespace {

using ko_test::FakeKokkos;
using Values = std::array<double, 8>;

int rank = 0;
int peer = 0;
int errors_handled = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "wrong: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 9);
}

void point_to_point() {
  Values out{1.0 + rank};
  Values in{};
  MPI_Sendrecv(out.data(), 3, MPI_DOUBLE, peer, 7, in.data(), 8, MPI_DOUBLE, peer, 7,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  expect(in[0] == 1 + peer, "MPI_Sendrecv");
  MPI_Send(out.data(), 8, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);

  MPI_Datatype triple = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 2, MPI_DOUBLE, &triple);
  MPI_Type_commit(&triple);
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(in.data(), 8, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(out.data(), 1, triple, peer, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Type_free(&triple);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);

  MPI_Send_init(out.data(), 2, MPI_DOUBLE, peer, 1, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(in.data(), 2, MPI_DOUBLE, peer, 1, MPI_COMM_WORLD, &requests[1]);
  for (int i = 0; i < 5; ++i) {
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
  int found = 0;
  for (int i = 0; i < 50'000; ++i) MPI_Iprobe(peer, 99, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/// Each argument that the standard says is ignored is invalid.
void collectives() {
  Values out{1.0 + rank};
  Values in{};
  // An executable that is not position-independent then has a stub for the function.
  const volatile auto reduce = &MPI_Allreduce;
  reduce(out.data(), in.data(), 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  expect(in[0] == 3, "MPI_Allreduce");
  MPI_Allreduce(MPI_IN_PLACE, in.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allgather(MPI_IN_PLACE, -5, MPI_DATATYPE_NULL, in.data(), 2, MPI_DOUBLE, MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Gather(MPI_IN_PLACE, -5, MPI_DATATYPE_NULL, in.data(), 3, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Scatter(out.data(), 4, MPI_DOUBLE, MPI_IN_PLACE, -5, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
  } else {
    MPI_Gather(out.data(), 3, MPI_DOUBLE, nullptr, -5, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
    MPI_Scatter(nullptr, -5, MPI_DATATYPE_NULL, in.data(), 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  }
  MPI_Alltoall(out.data(), 2, MPI_DOUBLE, in.data(), 2, MPI_DOUBLE, MPI_COMM_WORLD);
  const std::array<int, 2> counts{1 + rank, 2 + rank};
  const std::array<int, 2> offsets{0, 4};
  MPI_Alltoallv(out.data(), counts.data(), offsets.data(), MPI_DOUBLE, in.data(), counts.data(),
                offsets.data(), MPI_DOUBLE, MPI_COMM_WORLD);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(in.data(), 5, MPI_DOUBLE, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
  MPI_Scan_c(out.data(), in.data(), 6, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#else
  MPI_Scan(out.data(), in.data(), 6, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
}

void communicators() {
  Values out{};
  Values in{};
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, peer, 0, &inter);
  if (rank == 0) {
    const std::array<int, 2> count_and_offset{1, 0};
    MPI_Gatherv(nullptr, 5, MPI_DATATYPE_NULL, in.data(), count_and_offset.data(),
                &count_and_offset[1], MPI_DOUBLE, MPI_ROOT, inter);
  } else {
    MPI_Gatherv(out.data(), 1, MPI_DOUBLE, nullptr, nullptr, nullptr, MPI_DATATYPE_NULL, 0, inter);
  }
  MPI_Comm ring = MPI_COMM_NULL;
  const int size = 2;
  const int is_periodic = 0;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &is_periodic, 0, &ring);
  MPI_Neighbor_allgather(out.data(), 2, MPI_DOUBLE, in.data(), 2, MPI_DOUBLE, ring);
  for (MPI_Comm* made : {&inter, &ring}) MPI_Comm_free(made);
}

void windows_and_files() {
  const Values out{5, 5, 5};
  double* shared = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate(64, 8, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&shared), &window);
  MPI_Win_fence(0, window);
  MPI_Put(out.data(), 3, MPI_DOUBLE, peer, 0, 3, MPI_DOUBLE, window);
  MPI_Win_fence(0, window);
  expect(shared[2] == 5, "MPI_Put");
  MPI_Win_free(&window);

  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, "data",
                MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, MPI_Offset{64} * rank, out.data(), 8, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

void count_error(MPI_Comm*, int*, ...) { ++errors_handled; }

void error_with_handler() {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  const int result = MPI_Ssend(&rank, 1, MPI_DATATYPE_NULL, peer, 0, MPI_COMM_WORLD);
  expect(result != MPI_SUCCESS && errors_handled == 1, "the error handler");
}

void all_kinds(const FakeKokkos& kokkos) {
  kokkos.push("calls");
  point_to_point();
  collectives();
  communicators();
  windows_and_files();
  error_with_handler();
  kokkos.pop();
}

void on_threads() {
  ko_test::on_threads(3, [](int tag) {
    for (int i = 0; i < 200; ++i) {
      int value = rank;
      MPI_Sendrecv_replace(&value, 1, MPI_INT, peer, tag, peer, tag, MPI_COMM_WORLD,
                           MPI_STATUS_IGNORE);
      expect(value == peer, "MPI_Sendrecv_replace");
    }
  });
}

void deadlock(const FakeKokkos& kokkos) {
  MPI_Barrier(MPI_COMM_WORLD);
  kokkos.launch(rank == 0 ? "dot" : "pack", ko_test::serial);
  double value = 0;
  if (rank == 0) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Recv(&value, 1, MPI_DOUBLE, peer, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void poll_for_ever(const FakeKokkos& kokkos) {
  kokkos.launch("pack", ko_test::serial);
  int done = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&done, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  while (done == 0) {
    kokkos.push("progress");
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    kokkos.pop();
  }
}

int finalize_kokkos(MPI_Comm, int, void* kokkos, void*) {
  static_cast<FakeKokkos*>(kokkos)->finalize();
  return MPI_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::string task = argv[1];
  void* library = argc > 2 ? dlopen(argv[2], RTLD_LAZY) : nullptr;
  std::optional<FakeKokkos> kokkos;
  if (task == "kokkos-outside") kokkos.emplace(FakeKokkos::Options{});
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  peer = 1 - rank;
  if (!kokkos) kokkos.emplace(FakeKokkos::Options{});

  if (task == "threads") {
    on_threads();
  } else if (task == "library") {
    reinterpret_cast<void (*)()>(dlsym(library, "reduce"))();
  } else if (task == "deadlock") {
    deadlock(*kokkos);
  } else if (task == "poll") {
    poll_for_ever(*kokkos);
  } else {
    all_kinds(*kokkos);
  }

  if (task == "finalize-within") {
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalize_kokkos, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &*kokkos);
  } else if (task != "kokkos-outside") {
    kokkos->finalize();
  }
  MPI_Finalize();
  if (task == "kokkos-outside") kokkos->finalize();
}
