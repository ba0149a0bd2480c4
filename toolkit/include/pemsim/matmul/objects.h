// The public names of the Matmul object, and REGIST_MATMUL_OBJ.
#pragma once

#include "client.h"
#include "direct.h"

namespace pemsim::mm {

template <class Traits>
using ObjectFor =
    typename Choose<kCubeOnly || Traits::kConfig.enableMixDualMaster, Direct<Traits>, Client<Traits>>::Type;

// Lives as long as the scope of REGIST_MATMUL_OBJ. The arguments after the workspace are objects, each with
// its tiling.
template <bool kIsServed>
class Registration {
 public:
  template <class... Arguments>
  PEMSIM_INLINE explicit Registration(uint8_t* workspace, Arguments&&... arguments) {
    constexpr int kObjects = (sizeof...(Arguments) + 1) / 2;
    RequireWithin<FieldLimit::kRegisteredMatmuls>(kObjects);
    Note<NoteKind::kMatmuls>(kObjects, kIsServed);
    if constexpr (kIsServed && g_coreType == AscendC::AIC) {
      Server<ServiceList<__remove_cvref(Arguments)...>>(workspace).Run();
    } else {
      if constexpr (kIsServed && g_coreType == AscendC::AIV) {
        // No work, but it shows the driver that this kernel needs vector cores.
        AscendC::Duplicate(LocalAt<int32_t>(TPosition::VECCALC, 0), 0, uint64_t{1}, 0, 1, 8);
        channel.Open(workspace);
      }
      InitAll(0, arguments...);
    }
  }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

  PEMSIM_INLINE ~Registration() {
    if constexpr (kIsServed && g_coreType == AscendC::AIV) channel.Close();
  }

  static constexpr bool kEndsKernel = kIsServed && g_coreType == AscendC::AIC;

 private:
  template <class Object, class... Rest>
  static PEMSIM_INLINE void InitAll(uint8_t index, Object& object, const void* tiling = nullptr,
                                    Rest&&... rest) {
    static_assert(Object::kIsServed == kIsServed,
                  "REGIST_MATMUL_OBJ: all objects or none must set enableMixDualMaster");
    if constexpr (kIsServed) object.Enrol(index);
    object.Init(static_cast<const TCubeTiling*>(tiling));
    if constexpr (sizeof...(Rest) > 0) InitAll(index + 1, rest...);
  }
};

template <class Object, class... Rest>
Registration<Object::kIsServed> RegistrationFor(const Object& first, const Rest&... rest);

}  // namespace pemsim::mm

#define REGIST_MATMUL_OBJ(tpipe, workspace, ...)                                                    \
  [[maybe_unused]] decltype(::pemsim::mm::RegistrationFor(__VA_ARGS__)) pemsim_matmul_registration( \
      ((void)(tpipe), (uint8_t*)(workspace)), __VA_ARGS__);                                         \
  if constexpr (decltype(pemsim_matmul_registration)::kEndsKernel) return

namespace AscendC {

#define PEMSIM_MATMUL_CLASS(Name, Base)                                                                  \
  template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE,                          \
            const auto& MM_CFG = CFG_NORM, class MM_CB = MatmulCallBackFunc<>,                           \
            MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>                                                      \
  class Name                                                                                             \
      : public pemsim::mm::Base<pemsim::mm::Traits<                                                      \
            A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB,                                            \
            MATMUL_POLICY<MM_CFG, Name<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>, \
                          A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE>>> {}
PEMSIM_MATMUL_CLASS(MatmulImpl, Direct);
PEMSIM_MATMUL_CLASS(Matmul, ObjectFor);
#undef PEMSIM_MATMUL_CLASS

// Kernels count on these to come with the object.
constexpr int32_t EIGHT = 8;
constexpr int32_t SIXTEEN = 16;

}  // namespace AscendC

// The name of earlier releases.
namespace matmul {
using namespace AscendC;  // NOLINT(google-build-using-namespace)
}
