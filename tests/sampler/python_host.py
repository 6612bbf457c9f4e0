"""Loads a tool as a Python extension's Kokkos does, and never finalizes it."""

import ctypes
import os
import signal
import time

tool = ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"], os.RTLD_GLOBAL)
tool.kokkosp_init_library(0, ctypes.c_uint64(20240906), 0, None)
tool.kokkosp_push_profile_region(b"circuit")
while not os.path.exists(os.environ["KOKKOS_TOOLS_SAMPLER_OUTPUT"]):
    time.sleep(0.001)
print("flushed", flush=True)

if os.fork() == 0:
    raise SystemExit(0)
print("child", os.wait()[1])

# The sleep ends early only if the signal reaches this thread.
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    time.sleep(60)
except KeyboardInterrupt:
    print("interrupted")
tool.kokkosp_pop_profile_region()
