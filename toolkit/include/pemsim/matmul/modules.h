// A policy may replace parts of the vendor's Matmul with modules of its own. Ours has no such parts. So these
// let a library's modules be declared, and an object whose policy uses one is refused.
#pragma once

#include <stdint.h>

#define MATMUL_USE_MODULE(name) static_assert(true)
#define MATMUL_USE_MODULE_ON(name, ...) static_assert(true)
#define MATMUL_MODULE(name) IMPL::custom_modules_are_not_supported

namespace AscendC {

enum class InputTypeTag : uint8_t { A, B };
template <class INPUT_TYPE, class TRANS_TYPE>
struct MatmulInputAType;
template <class INPUT_TYPE, class TRANS_TYPE>
struct MatmulInputBType;

}  // namespace AscendC

namespace pemsim::mm {

// clang-format off
#define PEMSIM_MODULES(MODULE)                                                                        \
  MODULE(Context) MODULE(CopyCubeInA) MODULE(CopyCubeInB) MODULE(CubeInBufferA) MODULE(CubeInBufferB) \
  MODULE(CopyCubeOut) MODULE(CubeOutBuffer) MODULE(Scheduler) MODULE(MLoop) MODULE(NLoop)             \
  MODULE(KLoop) MODULE(LoadToA2) MODULE(LoadToB2) MODULE(MmadCompute) MODULE(TBufPoolL0)              \
  MODULE(BiasScheduler)
// clang-format on

#define PEMSIM_DETECT(Module)               \
  template <class Policy, class = void>     \
  constexpr bool kReplaces##Module = false; \
  template <class Policy>                   \
  constexpr bool kReplaces##Module<Policy, decltype(void(sizeof(typename Policy::Module*)))> = true;
PEMSIM_MODULES(PEMSIM_DETECT)
#undef PEMSIM_DETECT

#define PEMSIM_COUNT(Module) +kReplaces##Module<Policy>  // NOLINT(bugprone-macro-parentheses)
template <class Policy>
constexpr bool kHasCustomModules = (PEMSIM_MODULES(PEMSIM_COUNT)) > 0;
#undef PEMSIM_COUNT
#undef PEMSIM_MODULES

}  // namespace pemsim::mm
