// The one list of the MPI functions that are measured. Each also stands for its forms `PMPI_X` and
// `MPI_X_c`. Functions that only look something up, such as MPI_Comm_rank, are not in it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/mpi_terms.hpp"

namespace kokkos_overlays::probes::mpi {

using support::MpiKind;

/// A signature has a letter for each argument, and a dot for one that is only passed on:
///
///   n  the count                      t  the datatype
///   a  a count for each rank of `c`   c  the communicator
///   v  an array of such counts        r  the root
///   b  a buffer that may be MPI_IN_PLACE. `N` and `T` then take the place of the count and `t`.
///   d  the destination or target      s  the source, or the target of a call without data
///   g  the tag
struct Function {
  static constexpr std::int8_t none = -1;

  constexpr Function(MpiKind its_kind, const char* its_name, std::string_view letters)
      : name(its_name), kind(its_kind), signature(letters) {}

  constexpr std::int8_t place_of(std::string_view letters) const {
    const std::size_t place = signature.find_last_of(letters);
    return place == std::string_view::npos ? none : static_cast<std::int8_t>(place);
  }

  const char* name;
  MpiKind kind;
  std::string_view signature;
  std::int8_t count = place_of("nav");
  /// A persistent request moves no data when it is made.
  std::int8_t type = kind == MpiKind::request ? none : place_of("t");
  std::int8_t buffer = place_of("b");
  std::int8_t count_in_place = place_of("N");
  std::int8_t type_in_place = place_of("T");
  std::int8_t communicator = place_of("c");
  std::int8_t root = place_of("r");
  std::int8_t destination = place_of("d");
  std::int8_t peer = place_of("ds");
  std::int8_t tag = place_of("g");
};

#define KO_CALL(kind, name, signature) Function(MpiKind::kind, "MPI_" #name, signature)
// The blocking, the non-blocking and the persistent form.
#define KO_THREE_FORMS(kind, name, immediate, signature, more_for_init)    \
  KO_CALL(kind, name, signature), KO_CALL(kind, immediate, signature "."), \
      KO_CALL(request, name##_init, signature more_for_init)
#define KO_READ_WRITE(prefix, suffix, signature)                        \
  Function(MpiKind::file, "MPI_File_" prefix "read" suffix, signature), \
      Function(MpiKind::file, "MPI_File_" prefix "write" suffix, signature)

inline constexpr std::array functions{
    KO_THREE_FORMS(send, Send, Isend, ".ntdg.", "."),
    KO_THREE_FORMS(send, Bsend, Ibsend, ".ntdg.", "."),
    KO_THREE_FORMS(send, Ssend, Issend, ".ntdg.", "."),
    KO_THREE_FORMS(send, Rsend, Irsend, ".ntdg.", "."),
    KO_CALL(send, Sendrecv, ".ntd....sg.."),
    KO_CALL(send, Isendrecv, ".ntd....sg.."),
    KO_CALL(send, Sendrecv_replace, ".ntd.sg.."),
    KO_CALL(send, Isendrecv_replace, ".ntd.sg.."),
    KO_CALL(receive, Recv, "...sg.."),
    KO_CALL(receive, Irecv, "...sg.."),
    KO_CALL(receive, Mrecv, "....."),
    KO_CALL(receive, Imrecv, "....."),
    KO_CALL(receive, Probe, "sg.."),
    KO_CALL(receive, Mprobe, "sg..."),
    KO_CALL(request, Recv_init, "......."),
    KO_CALL(request, Psend_init, "........."),
    KO_CALL(request, Precv_init, "........."),
    KO_CALL(request, Start, "."),
    KO_CALL(request, Startall, ".."),
    KO_CALL(request, Pready, ".."),
    KO_CALL(request, Pready_range, "..."),
    KO_CALL(request, Pready_list, "..."),
    KO_CALL(request, Cancel, "."),
    KO_CALL(request, Request_free, "."),
    KO_CALL(wait, Wait, ".."),
    KO_CALL(wait, Waitall, "..."),
    KO_CALL(wait, Waitany, "...."),
    KO_CALL(wait, Waitsome, "....."),
    KO_CALL(wait, Buffer_detach, ".."),
    KO_CALL(wait, Buffer_flush, ""),
    KO_CALL(wait, Comm_detach_buffer, "..."),
    KO_CALL(wait, Comm_flush_buffer, "."),
    KO_CALL(wait, Session_detach_buffer, "..."),
    KO_CALL(wait, Session_flush_buffer, "."),
    KO_CALL(poll, Test, "..."),
    KO_CALL(poll, Testall, "...."),
    KO_CALL(poll, Testany, "....."),
    KO_CALL(poll, Testsome, "....."),
    KO_CALL(poll, Request_get_status, "..."),
    KO_CALL(poll, Request_get_status_all, "...."),
    KO_CALL(poll, Request_get_status_any, "....."),
    KO_CALL(poll, Request_get_status_some, "....."),
    KO_CALL(poll, Iprobe, "sg..."),
    KO_CALL(poll, Improbe, "sg...."),
    KO_CALL(poll, Parrived, "..."),
    KO_CALL(poll, Win_test, ".."),
    KO_CALL(poll, Win_sync, "."),
    KO_THREE_FORMS(collective, Barrier, Ibarrier, ".", ".."),
    KO_THREE_FORMS(collective, Bcast, Ibcast, ".ntr.", ".."),
    KO_THREE_FORMS(collective, Reduce, Ireduce, "..nt.r.", ".."),
    KO_THREE_FORMS(collective, Allreduce, Iallreduce, "..nt..", ".."),
    KO_THREE_FORMS(collective, Scan, Iscan, "..nt..", ".."),
    KO_THREE_FORMS(collective, Exscan, Iexscan, "..nt..", ".."),
    KO_THREE_FORMS(collective, Reduce_scatter_block, Ireduce_scatter_block, "..at.c", ".."),
    KO_THREE_FORMS(collective, Reduce_scatter, Ireduce_scatter, "..vt.c", ".."),
    KO_THREE_FORMS(collective, Gather, Igather, "bnt.NTr.", ".."),
    KO_THREE_FORMS(collective, Gatherv, Igatherv, "bnt....r.", ".."),
    KO_THREE_FORMS(collective, Scatter, Iscatter, ".NTbntr.", ".."),
    KO_THREE_FORMS(collective, Scatterv, Iscatterv, "....bntr.", ".."),
    KO_THREE_FORMS(collective, Allgather, Iallgather, "bnt.NT.", ".."),
    KO_THREE_FORMS(collective, Allgatherv, Iallgatherv, "bnt.....", ".."),
    KO_THREE_FORMS(collective, Alltoall, Ialltoall, "bat.NTc", ".."),
    KO_THREE_FORMS(collective, Alltoallv, Ialltoallv, "bv.t.N.Tc", ".."),
    KO_THREE_FORMS(collective, Alltoallw, Ialltoallw, ".........", ".."),
    KO_THREE_FORMS(collective, Neighbor_allgather, Ineighbor_allgather, ".nt....", ".."),
    KO_THREE_FORMS(collective, Neighbor_allgatherv, Ineighbor_allgatherv, ".nt.....", ".."),
    KO_THREE_FORMS(collective, Neighbor_alltoall, Ineighbor_alltoall, ".......", ".."),
    KO_THREE_FORMS(collective, Neighbor_alltoallv, Ineighbor_alltoallv, ".........", ".."),
    KO_THREE_FORMS(collective, Neighbor_alltoallw, Ineighbor_alltoallw, ".........", ".."),
    KO_CALL(one_sided, Put, ".ntd...."),
    KO_CALL(one_sided, Rput, ".ntd....."),
    KO_CALL(one_sided, Get, ".ntd...."),
    KO_CALL(one_sided, Rget, ".ntd....."),
    KO_CALL(one_sided, Accumulate, ".ntd....."),
    KO_CALL(one_sided, Raccumulate, ".ntd......"),
    KO_CALL(one_sided, Get_accumulate, "....ntd....."),
    KO_CALL(one_sided, Rget_accumulate, "....ntd......"),
    KO_CALL(one_sided, Fetch_and_op, "..td..."),
    KO_CALL(one_sided, Compare_and_swap, "...td.."),
    KO_CALL(one_sided, Win_attach, "..."),
    KO_CALL(one_sided, Win_detach, ".."),
    KO_CALL(one_sided, Win_fence, ".."),
    KO_CALL(one_sided, Win_start, "..."),
    KO_CALL(one_sided, Win_complete, "."),
    KO_CALL(one_sided, Win_post, "..."),
    KO_CALL(one_sided, Win_wait, "."),
    KO_CALL(one_sided, Win_lock, ".s.."),
    KO_CALL(one_sided, Win_unlock, "s."),
    KO_CALL(one_sided, Win_lock_all, ".."),
    KO_CALL(one_sided, Win_unlock_all, "."),
    KO_CALL(one_sided, Win_flush, "s."),
    KO_CALL(one_sided, Win_flush_all, "."),
    KO_CALL(one_sided, Win_flush_local, "s."),
    KO_CALL(one_sided, Win_flush_local_all, "."),
    KO_CALL(communicator, Comm_dup, ".."),
    KO_CALL(communicator, Comm_dup_with_info, "..."),
    KO_CALL(communicator, Comm_idup, "..."),
    KO_CALL(communicator, Comm_idup_with_info, "...."),
    KO_CALL(communicator, Comm_create, "..."),
    KO_CALL(communicator, Comm_create_group, "...."),
    KO_CALL(communicator, Comm_create_from_group, "....."),
    KO_CALL(communicator, Comm_split, "...."),
    KO_CALL(communicator, Comm_split_type, "....."),
    KO_CALL(communicator, Comm_free, "."),
    KO_CALL(communicator, Comm_disconnect, "."),
    KO_CALL(communicator, Comm_accept, "....."),
    KO_CALL(communicator, Comm_connect, "....."),
    KO_CALL(communicator, Comm_join, ".."),
    KO_CALL(communicator, Comm_spawn, "........"),
    KO_CALL(communicator, Comm_spawn_multiple, "........."),
    KO_CALL(communicator, Intercomm_create, "......"),
    KO_CALL(communicator, Intercomm_create_from_groups, "........"),
    KO_CALL(communicator, Intercomm_merge, "..."),
    KO_CALL(communicator, Cart_create, "......"),
    KO_CALL(communicator, Cart_sub, "..."),
    KO_CALL(communicator, Graph_create, "......"),
    KO_CALL(communicator, Dist_graph_create, "........."),
    KO_CALL(communicator, Dist_graph_create_adjacent, ".........."),
    KO_CALL(communicator, Win_create, "......"),
    KO_CALL(communicator, Win_create_dynamic, "..."),
    KO_CALL(communicator, Win_allocate, "......"),
    KO_CALL(communicator, Win_allocate_shared, "......"),
    KO_CALL(communicator, Win_free, "."),
    KO_CALL(file, File_open, "....."),
    KO_CALL(file, File_close, "."),
    KO_CALL(file, File_delete, ".."),
    KO_CALL(file, File_set_size, ".."),
    KO_CALL(file, File_preallocate, ".."),
    KO_CALL(file, File_set_view, "......"),
    KO_CALL(file, File_set_info, ".."),
    KO_CALL(file, File_set_atomicity, ".."),
    KO_CALL(file, File_seek, "..."),
    KO_CALL(file, File_seek_shared, "..."),
    KO_CALL(file, File_sync, "."),
    KO_READ_WRITE("", "", "..nt."),
    KO_READ_WRITE("", "_all", "..nt."),
    KO_READ_WRITE("", "_shared", "..nt."),
    KO_READ_WRITE("", "_ordered", "..nt."),
    KO_READ_WRITE("", "_at", "...nt."),
    KO_READ_WRITE("", "_at_all", "...nt."),
    KO_READ_WRITE("i", "", "..nt."),
    KO_READ_WRITE("i", "_all", "..nt."),
    KO_READ_WRITE("i", "_shared", "..nt."),
    KO_READ_WRITE("i", "_at", "...nt."),
    KO_READ_WRITE("i", "_at_all", "...nt."),
    KO_READ_WRITE("", "_all_begin", "..nt"),
    KO_READ_WRITE("", "_ordered_begin", "..nt"),
    KO_READ_WRITE("", "_at_all_begin", "...nt"),
    KO_READ_WRITE("", "_all_end", "..."),
    KO_READ_WRITE("", "_ordered_end", "..."),
    KO_READ_WRITE("", "_at_all_end", "..."),
    KO_CALL(setup, Init, ".."),
    KO_CALL(setup, Init_thread, "...."),
    KO_CALL(setup, Finalize, ""),
    KO_CALL(setup, Session_init, "..."),
    KO_CALL(setup, Session_finalize, "."),
};

#undef KO_CALL
#undef KO_THREE_FORMS
#undef KO_READ_WRITE

/// It is null if no measured function has that name.
constexpr const Function* function_named(std::string_view name) {
  if (name.substr(0, 4) != "MPI_") return nullptr;
  for (const Function& function : functions) {
    if (name == function.name) return &function;
  }
  return nullptr;
}

}  // namespace kokkos_overlays::probes::mpi
