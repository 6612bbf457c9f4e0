// The events and waits of Kokkos's operations on each back end. Each comment names the place in
// core/src of Kokkos 4.7.01, with its default options, from which the code below it was read.
#include "tests/support/fake_kokkos.hpp"

namespace ko_test {

kokkos_overlays::Space FakeKokkos::memory_space() const {
  const std::uint32_t backend = options_.default_space;
  if (!on_device()) return space("Host");
  return space(backend == cuda ? "Cuda" : backend == hip ? "HIP" : "SYCLDeviceUSM");
}

void FakeKokkos::parallel_for(std::string_view name, const Call& submit, bool large) const {
  const std::uint32_t backend = options_.default_space;
  const std::uint64_t id = begin(name, backend);
  if (large && backend == sycl) {
    // SYCL/Kokkos_SYCL_Instance.hpp, USMObjectMem::copy_from: four buffers take turns. It is for
    // 1,800 bytes or more, and except on Intel's GPUs also for any functor that holds a View.
    send_instance_fence("Kokkos::SYCLInternal::USMObject fence to wait for last event to finish",
                        backend, [&] { options_.wait_for_launch(4); });
  } else if (large && on_device()) {
    // Cuda/Kokkos_Cuda_KernelLaunch.hpp, invoke_kernel, and HIP/Kokkos_HIP_Instance.hpp,
    // SharedResourceLock::acquire: there is one buffer for functors of 512 bytes or more.
    options_.wait_for_launch(1);
  }
  submit();
  end(id);
}

/// Without an inner fence, the launch call copies the result to pageable memory, which waits.
void FakeKokkos::launch_with_result(std::string_view name, Kind kind, const Call& submit,
                                    const char* inner_fence, const char* outer_fence) const {
  const std::uint32_t backend = options_.default_space;
  const std::uint64_t id = begin(name, backend, kind);
  submit();
  if (inner_fence != nullptr) {
    fence_instance(backend, inner_fence);
  } else if (on_device() && options_.fence_stream) {
    options_.fence_stream(0);
  }
  end(id, kind);
  fence_instance(backend, outer_fence);
}

void FakeKokkos::reduce_to_scalar(std::string_view name, const Call& submit) const {
  // HIP/Kokkos_HIP_ParallelReduce_Range.hpp, execute, has no inner fence.
  const char* inner = nullptr;
  // Cuda/Kokkos_Cuda_Parallel_Range.hpp, ParallelReduce::execute.
  if (options_.default_space == cuda)
    inner =
        "Kokkos::Impl::ParallelReduce<Cuda, RangePolicy>::execute: Result Not Device Accessible";
  // SYCL/Kokkos_SYCL_ParallelReduce_Range.hpp, sycl_direct_launch.
  if (options_.default_space == sycl)
    inner =
        "Kokkos::Impl::ParallelReduce<SYCL, RangePolicy>::execute: result not device-accessible";
  // Kokkos_Parallel_Reduce.hpp, parallel_reduce.
  launch_with_result(name, Kind::parallel_reduce, submit, inner,
                     "Kokkos::parallel_reduce: fence due to result being value, not view");
}

void FakeKokkos::scan_to_scalar(std::string_view name, const Call& submit) const {
  // ParallelScanWithTotal::execute has no inner fence in Cuda/Kokkos_Cuda_Parallel_Range.hpp and
  // HIP/Kokkos_HIP_ParallelScan_Range.hpp. That in SYCL/Kokkos_SYCL_ParallelScan_Range.hpp has the
  // name of a reduction.
  const char* inner =
      "Kokkos::Impl::ParallelReduce<SYCL, MDRangePolicy>::execute: result not device-accessible";
  // Kokkos_Parallel.hpp, parallel_scan.
  launch_with_result(name, Kind::parallel_scan, submit,
                     options_.default_space == sycl ? inner : nullptr,
                     "Kokkos::parallel_scan: fence due to result being a value, not a view");
}

void FakeKokkos::create_view(const View& view, const Call& submit) const {
  const std::uint32_t backend = options_.default_space;
  // HIP/Kokkos_HIP_Space.cpp, impl_allocate, synchronizes the device before the event.
  if (backend == hip && options_.fence) options_.fence(backend);
  call("allocate_data", memory_space(), view.label.c_str(), view.address, view.bytes);
  // impl/Kokkos_SharedAlloc_timpl.hpp, HostInaccessibleSharedAllocationRecordCommon.
  if (on_device()) {
    const std::string name =
        "SharedAllocationRecord<Kokkos::" + std::string(memory_space().view()) +
        "Space, void>::SharedAllocationRecord(): fence after copying header from HostSpace";
    fence_instance(backend, name.c_str());
  }
  // View/Kokkos_ViewAlloc.hpp, zero_memset_implementation.
  parallel_for("Kokkos::View::initialization [" + view.label + "] via memset", submit);
  fence_instance(backend, "Kokkos::View::initialization via memset");
}

void FakeKokkos::free_view(const View& view, const Call& release) const {
  // impl/Kokkos_HostSpace.cpp, deallocate.
  if (!on_device()) fence("HostSpace::impl_deallocate before free");
  // Cuda/Kokkos_CudaSpace.cpp and HIP/Kokkos_HIP_Space.cpp, impl_deallocate, send only this.
  call("deallocate_data", memory_space(), view.label.c_str(), view.address, view.bytes);
  // SYCL/Kokkos_SYCL_Space.cpp, sycl_deallocate. It fences all queues, and no other back end.
  if (options_.default_space == sycl) {
    send_instance_fence("Kokkos::Impl::sycl_deallocate: fence before deallocate", sycl - 1, [&] {
      if (options_.fence) options_.fence(sycl);
    });
  }
  release();
}

// Kokkos_CopyViews.hpp, deep_copy.
void FakeKokkos::deep_copy(const View& to, const Call& transfer) const {
  const void* source = nullptr;
  call("begin_deep_copy", memory_space(), to.label.c_str(), to.address, space("Host"), "values",
       source, to.bytes);
  fence("Kokkos::deep_copy: copy between contiguous views, pre view equality check");
  transfer();
  fence("Kokkos::deep_copy: copy between contiguous views, post deep copy fence");
  end_copy();
}

}  // namespace ko_test
