// The types that host tiling takes and gives. Compiles as C++11.
#pragma once

#include "../../register/tilingdata_base.h"
#include "../../tiling/platform/platform_ascendc.h"
#include "../positions.h"
#include "cube_tiling.h"

namespace optiling {

class TCubeTiling {
 public:
#define PEMSIM_FIELD(name)                                \
  void set_##name(int32_t value) { fields.name = value; } \
  int32_t get_##name() const { return fields.name; }
  PEMSIM_CUBE_TILING_FIELDS(PEMSIM_FIELD)
#undef PEMSIM_FIELD

  size_t GetDataSize() const { return sizeof(fields); }

  void SaveToBuffer(void* buffer, size_t capacity) const {
    pemsim::SaveTiling("TCubeTiling", &fields, sizeof(fields), buffer, capacity);
  }

  // Not part of Ascend C.
  AscendC::tiling::TCubeTiling fields;
};

}  // namespace optiling

namespace matmul_tiling {

enum class TPosition : int32_t {
  PEMSIM_POSITIONS,
  MAX,
};

enum class CubeFormat : int32_t { PEMSIM_CUBE_FORMATS };

// The values are those of ge::DataType, which programs cast from.
enum class DataType : int32_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_DOUBLE = 11,
  DT_BOOL = 12,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
  DT_HIFLOAT8 = 34,
  DT_FLOAT8_E5M2 = 35,
  DT_FLOAT8_E4M3FN = 36,
  DT_FLOAT8_E8M0 = 37,
  DT_FLOAT4_E2M1 = 40,
  DT_FLOAT4_E1M2 = 41,
  DT_MAX,
};

enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct MatmulConfigParams {
  // NOLINTNEXTLINE(google-explicit-constructor)
  MatmulConfigParams(int32_t configType = 1, bool cachesUb = false,
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool vectorNd2Nz = false)
      : mmConfigType(configType),
        enableL1CacheUB(cachesUb),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(vectorNd2Nz) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

// An aggregate in C++11 too, so it has no defaults.
struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size;
  uint64_t l0CSize;
  uint64_t ubSize;
  uint64_t l0ASize;
  uint64_t l0BSize;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

}  // namespace matmul_tiling
