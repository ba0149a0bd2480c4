// The calls of the vendor's CPU debugger. Here they launch on the simulated device, as any other launch does.
#pragma once

#include "acl/acl.h"
#include "pemsim/launch.h"
#include "securec.h"

#ifdef PEMSIM_INLINE
#include "pemsim/builtins.h"
#endif

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

// Device memory that the host can read and write in place.
inline void* GmAlloc(size_t size) { return pemsimAllocateShared(size); }
inline void GmFree(void* ptr) { pemsimFreeShared(ptr); }

// A kernel's own type, declared or inferred, decides which cores run it.
inline void SetKernelMode(KernelMode /*mode*/) {}

}  // namespace AscendC

namespace pemsim {

template <class T>
T* AsKernelSeesIt(T* pointer) {
  return static_cast<T*>(pemsimDeviceAddress(pointer));
}

template <class T>
const T& AsKernelSeesIt(const T& value) {
  return value;
}

template <class Kernel, class... Arguments>
void RunToCompletion(Kernel kernel, long blocks, Arguments... arguments) {
  pemsimUseDefaultDevice();
  pemsimConfigureLaunch(blocks, nullptr);
  kernel(AsKernelSeesIt(arguments)...);
  aclrtSynchronizeDevice();
}

}  // namespace pemsim

#define ICPU_RUN_KF(...) ::pemsim::RunToCompletion(__VA_ARGS__)
#ifdef ASCENDC_CPU_DEBUG
#define ICPU_SET_TILING_KEY(key) (__pemsim_tiling_key = (key))
#else
#define ICPU_SET_TILING_KEY(key) (void)(key)
#endif
