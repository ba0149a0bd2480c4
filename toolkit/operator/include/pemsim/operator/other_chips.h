// atvoss/*.h: the vendor's tiling templates for the Ascend 950. An operator that serves both chips names
// their structs in headers that its Atlas A2 tiling shares. Nothing fills them in here.
#pragma once

#include "log.h"

namespace Ops::Base {

struct EleBaseTilingData {};
struct EleBaseTilingDataV2 {};
struct BroadcastCompileInfo {
  uint64_t coreNum = 0, ubSize = 0;
};
using ElewiseCompileInfo = BroadcastCompileInfo;

struct ReduceOpTilingData {};
struct ReduceOpInputParam {};
struct ReduceTilingKey {};
struct ReduceOpCompileInfo {
  uint64_t vectorCoreNum = 0, ubSize = 0, cacheLineSize = 0, ubBlockSize = 0, vRegSize = 0;
};
// The part of UB that those reductions keep for themselves. They never run, so none is kept.
constexpr uint64_t CACHE_BUF_SIZE = 0;

}  // namespace Ops::Base
