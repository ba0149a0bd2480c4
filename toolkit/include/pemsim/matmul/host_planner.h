// Chooses a Matmul tiling: the split between cores, then the base block, then L1. Compiles as C++11.
#pragma once

#include "host_types.h"
#include "l1_plan.h"

namespace pemsim {  // NOLINT(modernize-concat-nested-namespaces)
namespace mm {

struct MatrixSpec {
  matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
  matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
  int32_t bits = 16;
  bool transposed = false;
};

// What was asked for along M, N or K. A value that is not positive was left open.
struct AxisSpec {
  int32_t length = -1;
  int32_t single = -1;
  int32_t single_least = -1;
  int32_t single_most = -1;
  int32_t single_unit = -1;
  int32_t base = -1;
  int32_t base_least = -1;
  int32_t base_most = -1;
};

struct TilingRequest {
  MatrixSpec a, b, c;
  AxisSpec m, n, k;
  int32_t cores = -1;
  bool splits_k = false;
  bool sparse = false;
  bool scales_columns = false;
  matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
  int64_t l1_bytes = 0, l0a_bytes = 0, l0b_bytes = 0, l0c_bytes = 0, ub_bytes = 0, bias_bytes = 0;
};

// A step that can fail returns why, or null.
class Planner {
 public:
  Planner(const TilingRequest& request, TCubeTiling& tiling) : request_(request), tiling_(tiling) {}

  const char* Plan() {
    if (request_.m.length <= 0 || request_.n.length <= 0 || request_.k.length <= 0)
      return "M, N and K must be positive: call SetShape or SetOrgShape";
    if (request_.a.bits != request_.b.bits) return "A and B must have the same type";
    SplitBetweenCores();
    if (const char* failure = ChooseBaseBlock()) return failure;
    tiling_.iterateOrder = request_.traverse == matmul_tiling::MatrixTraverse::FIRSTN ? 1 : 0;
    return ChooseDepth();
  }

 private:
  static constexpr int32_t kSumBytes = 4;
  // The cube multiplies this many elements in the time that one is fetched.
  static constexpr int32_t kFetchCost = 64;

  int32_t Side() const { return SquareSide(request_.a.bits); }
  int32_t UnitK() const { return request_.sparse ? 2 * Side() : Side(); }
  int32_t UnitM() const { return request_.a.transposed ? Side() : 16; }
  int32_t PaddingN() const { return Most(Side(), 256 / request_.c.bits); }
  int32_t UnitN() const { return request_.b.transposed && request_.c.bits != 8 ? 16 : PaddingN(); }

  // Such a matrix is held whole, so it is not cut between cores unless the caller says so.
  static bool InL1(const MatrixSpec& matrix) { return matrix.position == matmul_tiling::TPosition::TSCM; }

  // What the kernel's own copy of a matrix takes from L1, beyond the one block that PlanL1 counts for it.
  int64_t HeldBytes(const MatrixSpec& matrix, int32_t single, int32_t base) const {
    if (!InL1(matrix)) return 0;
    return Most<int64_t>(
        BlockBytes(single, tiling_.singleCoreK, matrix.bits) - BlockBytes(base, tiling_.baseK, matrix.bits),
        0);
  }

  // One core's length when an axis is cut in `parts`.
  static int32_t SingleOf(const AxisSpec& axis, int32_t parts, int32_t natural_unit) {
    if (axis.single > 0) return axis.single;
    const int32_t unit = axis.single_unit > 0 ? axis.single_unit : axis.base > 0 ? axis.base : natural_unit;
    const int64_t wanted = Padded<int64_t>(Most(Pieces(axis.length, parts), axis.single_least), unit);
    const int32_t single = static_cast<int32_t>(Least<int64_t>(wanted, axis.length));
    if (axis.single_most <= 0 || single <= axis.single_most) return single;
    return axis.single_most < unit ? axis.single_most : axis.single_most / unit * unit;
  }

  int64_t Parts(int32_t m, int32_t n, int32_t k) const {
    return Pieces<int64_t>(request_.m.length, m) * Pieces(request_.n.length, n) *
           Pieces(request_.k.length, k);
  }

  bool HasFixedBlock() const { return request_.m.base > 0 && request_.n.base > 0; }

  // For each step along K. A fixed base block leaves no say in how often A and B are read.
  double Fetched(int32_t m, int32_t n) const {
    if (!HasFixedBlock()) return 1.0 * m + n;
    return 1.0 * m * Pieces(n, request_.n.base) + 1.0 * n * Pieces(m, request_.m.base);
  }

  // Even splits are favoured, as are even counts: many kernels have no code for a tail or a lone vector core.
  double SplitCost(int32_t m, int32_t n, int32_t k, int32_t cores) const {
    const int64_t parts = Parts(m, n, k);
    const double time = (1.0 * m * n + kFetchCost * Fetched(m, n)) * (1.0 * k + kFetchCost);
    const bool even = request_.m.length % m == 0 && request_.n.length % n == 0 && request_.k.length % k == 0;
    const double overflow = parts > cores ? 1e6 * static_cast<double>(parts) : 1;
    return time * overflow * (even ? 1 : 1.25) * (cores % 2 == 0 && parts % 2 != 0 ? 1.5 : 1);
  }

  void SplitBetweenCores() {
    const int32_t cores = Most(request_.cores, 1);
    double best = -1;
    for (int32_t k_parts = 1; k_parts <= (request_.splits_k ? cores : 1); ++k_parts) {
      for (int32_t n_parts = 1; n_parts <= cores / k_parts; ++n_parts) {
        for (int32_t m_parts = 1; m_parts <= cores / k_parts / n_parts; ++m_parts) {
          const int32_t m = SingleOf(request_.m, InL1(request_.a) ? 1 : m_parts, UnitM());
          const int32_t n = SingleOf(request_.n, InL1(request_.b) ? 1 : n_parts, UnitN());
          const int32_t k = SingleOf(request_.k, k_parts, UnitK());
          const double cost = SplitCost(m, n, k, cores);
          // Between equals, a fixed base block has N cut, and an open one M.
          if (best >= 0 && (HasFixedBlock() ? cost > best : cost >= best)) continue;
          best = cost;
          tiling_.singleCoreM = m;
          tiling_.singleCoreN = n;
          tiling_.singleCoreK = k;
        }
      }
    }
    const int64_t parts = Parts(tiling_.singleCoreM, tiling_.singleCoreN,
                                request_.splits_k ? tiling_.singleCoreK : request_.k.length);
    tiling_.usedCoreNum = static_cast<int32_t>(Least<int64_t>(parts, request_.cores > 0 ? cores : INT32_MAX));
  }

  struct Range {
    int32_t least;
    int32_t most;
  };

  // An open side is kept short enough for two buffers of 128 bytes along K.
  static Range BaseRange(const AxisSpec& axis, int32_t single, int32_t unit, int64_t l0_bytes) {
    if (axis.base > 0) return {Padded(axis.base, 16), Padded(axis.base, 16)};
    const int32_t roomy = static_cast<int32_t>(Least<int64_t>(l0_bytes / 256, 2048));
    const int32_t most =
        Least(Padded(single, unit), axis.base_most > 0 ? Padded(axis.base_most, unit) : roomy);
    return {Least(Padded(Most(axis.base_least, 1), unit), Padded(single, unit)), Most(most, unit)};
  }

  // Operators fix blocks that are larger than the UB they name, and fetch those from the workspace in parts.
  bool Fits(int64_t m, int64_t n) const {
    const bool to_ub = request_.c.position >= matmul_tiling::TPosition::VECIN &&
                       request_.c.position <= matmul_tiling::TPosition::VECCALC;
    return m * Padded(n, PaddingN()) * kSumBytes <= request_.l0c_bytes &&
           (tiling_.isBias == 0 || n * kSumBytes <= request_.bias_bytes) &&
           (!to_ub || HasFixedBlock() || m * n * request_.c.bits / 8 <= request_.ub_bytes);
  }

  // The block that moves the least into L0A and L0B, counting a tail as a whole block.
  const char* ChooseBaseBlock() {
    const Range rows = BaseRange(request_.m, tiling_.singleCoreM, UnitM(), request_.l0a_bytes);
    const Range columns = BaseRange(request_.n, tiling_.singleCoreN, UnitN(), request_.l0b_bytes);
    int64_t best = -1;
    for (int32_t m = rows.least; m <= rows.most; m += UnitM()) {
      for (int32_t n = columns.least; n <= columns.most && Fits(m, n); n += UnitN()) {
        const int64_t moved =
            Pieces<int64_t>(tiling_.singleCoreM, m) * Pieces(tiling_.singleCoreN, n) * (m + n);
        if (best >= 0 && moved >= best) continue;
        best = moved;
        tiling_.baseM = m;
        tiling_.baseN = n;
      }
    }
    if (best < 0) return "no baseM x baseN block fits L0C, the bias table and UB";
    tiling_.shareL0CSize = tiling_.baseM * Padded(tiling_.baseN, PaddingN()) * kSumBytes;
    tiling_.dbL0C = int64_t{2} * tiling_.shareL0CSize <= request_.l0c_bytes ? 2 : 1;
    return nullptr;
  }

  int32_t BuffersIn(int64_t bytes, int32_t outer) const {
    return static_cast<int32_t>(Least<int64_t>(bytes / BlockBytes(outer, tiling_.baseK, request_.a.bits), 2));
  }

  // The deepest baseK with which every buffer is doubled, or else the shallowest.
  const char* ChooseDepth() {
    const AxisSpec& axis = request_.k;
    const int32_t beside =
        (tiling_.isBias != 0 ? kBiasBytes : 0) + (request_.scales_columns ? kScaleBytes : 0);
    const int64_t l1_bytes = request_.l1_bytes - int64_t{beside} * Padded(tiling_.baseN, PaddingN());
    const int32_t least = Padded(axis.base > 0 ? axis.base : Most(axis.base_least, 1), UnitK());
    const int32_t most = axis.base > 0 ? least
                                       : Least(Padded(tiling_.singleCoreK, Side()),
                                               axis.base_most > 0 ? axis.base_most : 2048);
    for (int32_t depth = 2048;; depth /= 2) {
      tiling_.baseK = Most(Padded(Least(depth, most), UnitK()), least);
      tiling_.dbL0A = BuffersIn(request_.l0a_bytes, tiling_.baseM);
      tiling_.dbL0B = BuffersIn(request_.l0b_bytes, tiling_.baseN);
      const bool doubled = tiling_.dbL0A == 2 && tiling_.dbL0B == 2 &&
                           BuffersIn(l1_bytes, Padded(tiling_.baseM, Side()) + tiling_.baseN) == 2;
      if (doubled || tiling_.baseK == least) break;
    }
    if (tiling_.dbL0A == 0 || tiling_.dbL0B == 0) return "a base block does not fit L0A or L0B";
    const int64_t held = HeldBytes(request_.a, tiling_.singleCoreM, tiling_.baseM) +
                         HeldBytes(request_.b, tiling_.singleCoreN, tiling_.baseN);
    if (!PlanL1(tiling_, request_.a.bits, l1_bytes - held))
      return "L1 cannot hold a base block each of A and B, and all of one in TSCM";
    tiling_.shareL1Size += static_cast<int32_t>(request_.l1_bytes - l1_bytes);
    return nullptr;
  }

  const TilingRequest& request_;
  TCubeTiling& tiling_;
};

}  // namespace mm
}  // namespace pemsim
