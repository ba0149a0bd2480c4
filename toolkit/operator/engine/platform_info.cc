#include "pemsim/operator/platform_info.h"

#include "acl/acl.h"
#include "config/architecture.h"

bool fe::PlatFormInfos::GetPlatformRes(const std::string& label,
                                       std::map<std::string, std::string>& values) const {
  const auto size = [this](LocalMemType type) {
    uint64_t bytes = 0;
    GetLocalMemSize(type, bytes);
    return std::to_string(bytes);
  };
  const pemsim::Architecture& architecture = *pemsim::ArchitectureOf(aclrtGetSocName());
  const std::string cubes = std::to_string(platform_.GetCoreNumAic());
  const std::map<std::string, std::map<std::string, std::string>> sections = {
      {"version",
       {{"SoC_version", aclrtGetSocName()},
        {"Short_SoC_version", std::string(architecture.families.front())},
        {"AIC_version", std::string(architecture.core_version)},
        {"NpuArch", std::string(architecture.number)}}},
      {"SoCInfo",
       {{"ai_core_cnt", cubes},
        {"cube_core_cnt", cubes},
        {"vector_core_cnt", std::to_string(platform_.GetCoreNumAiv())},
        {"l2_size", size(LocalMemType::L2)}}},
      {"AICoreSpec",
       {{"ub_size", size(LocalMemType::UB)},
        {"l1_size", size(LocalMemType::L1)},
        {"l0_a_size", size(LocalMemType::L0_A)},
        {"l0_b_size", size(LocalMemType::L0_B)},
        {"l0_c_size", size(LocalMemType::L0_C)},
        {"ubblock_size", "32"}}},
      {"AICoreintrinsicDtypeMap",
       {{"Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"}, {"Intrinsic_data_move_l12bt", "f16,f32,s32"}}}};
  const auto section = sections.find(label);
  if (section != sections.end()) values = section->second;
  return section != sections.end();
}

bool fe::PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key,
                                       std::string& value) const {
  std::map<std::string, std::string> values;
  if (!GetPlatformRes(label, values) || !values.contains(key)) return false;
  value = values[key];
  return true;
}
