// What host tiling may ask about the chip. The answers come from the active config. Compiles as C++11.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "pemsim/platform.h"

namespace fe {
class PlatFormInfos;
}

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xFFFF,
};

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910_93,
  ASCEND910_55,
  ASCEND910E,
  ASCEND610LITE,
  MC62CM12A,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION = 99999,
};

class PlatformAscendC {
 public:
  // There is one chip, so the argument is not read.
  explicit PlatformAscendC(fe::PlatFormInfos* /*platformInfo*/) { pemsimDescribePlatform(&chip_); }

  uint32_t GetCoreNum() const { return chip_.vector_cores; }
  uint32_t GetCoreNumAic() const { return chip_.cube_cores; }
  uint32_t GetCoreNumAiv() const { return chip_.vector_cores; }
  uint32_t GetCoreNumVector() const { return 0; }

  // Atlas A3 gives the same answers as Atlas A2.
  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
  NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }

  uint32_t GetLibApiWorkSpaceSize() const { return 16U << 20; }
  uint32_t GetResCubeGroupWorkSpaceSize() const { return 1U << 20; }
  uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1U << 20; }

  // The number of blocks that gives each of `sliceNum` slices a vector core.
  uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    if (aicCoreNum == 0 || aivCoreNum < aicCoreNum) return sliceNum;
    const uint32_t ratio = aivCoreNum / aicCoreNum;
    return (sliceNum + ratio - 1) / ratio;
  }
  uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }

  void ReserveLocalMemory(ReservedSize size) { reserved_ub_ = uint64_t{8192} << static_cast<int>(size); }

  void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
    const uint64_t ub = chip_.ub_size > reserved_ub_ ? chip_.ub_size - reserved_ub_ : 0;
    const uint64_t sizes[] = {chip_.l0a_size, chip_.l0b_size,
                              chip_.l0c_size, chip_.l1_size,
                              chip_.l2_size,  ub,
                              chip_.hbm_size, chip_.fixpipe_buffer_size,
                              chip_.bias_size};
    const bool known = memType >= CoreMemType::L0_A && memType < CoreMemType::RESERVED;
    if (!known) fprintf(stderr, "pemsim: GetCoreMemSize: %d is no CoreMemType\n", static_cast<int>(memType));
    if (memType == CoreMemType::L2) pemsimNotePlatformRead("L2CACHE");
    size = known ? sizes[static_cast<int>(memType)] : 0;
  }

  void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
    const bool known = memType == CoreMemType::L2 || memType == CoreMemType::HBM;
    if (!known) fprintf(stderr, "pemsim: GetCoreMemBw answers only for L2 and HBM\n");
    pemsimNotePlatformRead(memType == CoreMemType::L2 ? "L2CACHE" : "DDR");
    pemsimNotePlatformRead("SOC");
    bwSize = !known ? 0 : memType == CoreMemType::L2 ? chip_.l2_bandwidth : chip_.hbm_bandwidth;
  }

 private:
  PemsimPlatform chip_ = {};
  uint64_t reserved_ub_ = 256;  // A card reports 196,352 bytes.
};

class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance() {
    static PlatformAscendC platform(nullptr);
    return &platform;
  }

  // The name is not read: a tiling must suit the chip that is simulated.
  static PlatformAscendC* GetInstance(const char* /*customSocVersion*/) { return GetInstance(); }
};

}  // namespace platform_ascendc
