// The chip as fe::PlatFormInfos describes it. The answers come from the active config.
#pragma once

#include <map>
#include <string>

#include "tiling/platform/platform_ascendc.h"

namespace fe {

using LocalMemType = platform_ascendc::CoreMemType;

class PlatFormInfos {
 public:
  uint32_t GetCoreNum() const { return platform_.GetCoreNumAic(); }
  uint32_t GetCoreNumByType(const std::string& type) const {
    return type == "VectorCore" ? platform_.GetCoreNumAiv() : platform_.GetCoreNumAic();
  }
  void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const {
    platform_.GetCoreMemSize(type, size);
  }
  void GetLocalMemBw(const LocalMemType& type, uint64_t& bandwidth) const {
    platform_.GetCoreMemBw(type, bandwidth);
  }

  // These return false for what pemsim does not describe.
  bool GetPlatformRes(const std::string& label, std::map<std::string, std::string>& values) const;
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
  template <class... Arguments>
  bool GetPlatformResWithLock(Arguments&&... arguments) const {
    return GetPlatformRes(arguments...);
  }

 private:
  platform_ascendc::PlatformAscendC platform_{nullptr};
};

}  // namespace fe
