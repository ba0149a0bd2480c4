// The older way to ask about the chip, without a context.
#pragma once

#include "acl/acl.h"
#include "platform_info.h"

namespace fe {

struct PlatformInfo {
  struct {
    std::string short_soc_version = "Ascend910B";
  } str_info;
  struct {
    uint32_t ai_core_cnt, vector_core_cnt;
    uint64_t l2_size;
  } soc_info{};
  struct {
    uint64_t l0_a_size, l0_b_size, l0_c_size, l1_size, ub_size;
  } ai_core_spec{};
};

struct OptionalInfo {
  std::string soc_version;
};

struct PlatformInfoManager {
  static PlatformInfoManager& Instance() {
    static PlatformInfoManager manager;
    return manager;
  }

  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) const {
    const auto size = [chip = PlatFormInfos()](LocalMemType type) {
      uint64_t bytes = 0;
      chip.GetLocalMemSize(type, bytes);
      return bytes;
    };
    const PlatFormInfos chip;
    info.soc_info = {chip.GetCoreNum(), chip.GetCoreNumByType("VectorCore"), size(LocalMemType::L2)};
    info.ai_core_spec = {size(LocalMemType::L0_A), size(LocalMemType::L0_B), size(LocalMemType::L0_C),
                         size(LocalMemType::L1), size(LocalMemType::UB)};
    optional.soc_version = aclrtGetSocName();
    return 0;
  }
};

}  // namespace fe
