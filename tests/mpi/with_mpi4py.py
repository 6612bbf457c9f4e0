"""Plays Kokkos toward the first tool of the list, around calls of mpi4py."""

import array
import ctypes
import os

from mpi4py import MPI

tool = ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"], ctypes.RTLD_GLOBAL)
tool.kokkosp_init_library(0, ctypes.c_uint64(20240906), 0, None)
tool.kokkosp_push_profile_region(b"solve")
values = array.array("d", [1, 2, 3])
for _ in range(20):
    MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, values, MPI.MAX)
tool.kokkosp_pop_profile_region()
tool.kokkosp_finalize_library()
