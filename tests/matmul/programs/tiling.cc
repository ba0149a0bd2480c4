// Prints what the platform answers, and holds seeded tilings to the documented rules.
#include <cstdio>
#include <random>

#include "tiling/tiling_api.h"

namespace {

namespace host = matmul_tiling;
using platform_ascendc::CoreMemType;

const platform_ascendc::PlatformAscendC& Platform() {
  return *platform_ascendc::PlatformAscendCManager::GetInstance();
}

int64_t SizeOf(CoreMemType type) {
  uint64_t size = 0;
  Platform().GetCoreMemSize(type, size);
  return static_cast<int64_t>(size);
}

int64_t Pieces(int64_t length, int64_t piece) { return (length + piece - 1) / piece; }

bool KeepsRules(const AscendC::tiling::TCubeTiling& t, int64_t bytes, int cores) {
  const int64_t a = bytes * t.baseM * t.baseK;
  const int64_t b = bytes * t.baseN * t.baseK;
  const auto steps_agree = [&](int step, int step_k, int depth) {
    return (depth == step * step_k || depth == 2 * step * step_k) &&
           (step == 1 || step_k >= Pieces(t.Ka, t.baseK));
  };
  return t.usedCoreNum <= cores && t.usedCoreNum == Pieces(t.M, t.singleCoreM) * Pieces(t.N, t.singleCoreN) &&
         t.baseM % 16 == 0 && t.baseN % 16 == 0 && t.baseK * bytes % 32 == 0 &&
         a * t.dbL0A <= SizeOf(CoreMemType::L0_A) && b * t.dbL0B <= SizeOf(CoreMemType::L0_B) &&
         int64_t{4} * t.baseM * t.baseN * t.dbL0C <= SizeOf(CoreMemType::L0_C) &&
         int64_t{4} * t.baseN * t.isBias <= SizeOf(CoreMemType::BT) &&
         a * t.depthA1 + b * t.depthB1 + int64_t{4} * t.baseN * t.isBias <= SizeOf(CoreMemType::L1) &&
         steps_agree(t.stepM, t.stepKa, t.depthA1) && steps_agree(t.stepN, t.stepKb, t.depthB1);
}

int CountBroken(int count) {
  std::mt19937 random(1);
  const auto up_to = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
  const host::DataType types[] = {host::DataType::DT_INT8, host::DataType::DT_FLOAT16,
                                  host::DataType::DT_FLOAT};
  int broken = 0;
  for (int i = 0; i < count; ++i) {
    host::MultiCoreMatmulTiling planner(Platform());
    const int cores = up_to(48);
    planner.SetDim(cores);
    planner.SetAType(host::TPosition::GM, host::CubeFormat::ND, types[i % 3], up_to(2) == 1);
    planner.SetBType(host::TPosition::GM, host::CubeFormat::ND, types[i % 3], up_to(2) == 1);
    planner.EnableBias(up_to(2) == 1);
    const int m = up_to(1U << up_to(13));
    const int n = up_to(1U << up_to(13));
    planner.SetOrgShape(m, n, up_to(8192));
    AscendC::tiling::TCubeTiling tiling;
    if (planner.GetTiling(tiling) != 0 || !KeepsRules(tiling, 1 << (i % 3), cores)) ++broken;
  }
  return broken;
}

}  // namespace

int main() {
  std::cout << Platform().GetCoreNumAic() << " cube and " << Platform().GetCoreNumAiv()
            << " vector cores, L1 " << SizeOf(CoreMemType::L1) << ", UB " << SizeOf(CoreMemType::UB) << "\n";
  host::MultiCoreMatmulTiling planner(Platform());
  planner.SetDim(static_cast<int32_t>(Platform().GetCoreNumAic()));
  planner.SetShape(6144, 4096, 4096);
  optiling::TCubeTiling tiling;
  planner.GetTiling(tiling);
  std::cout << "large: " << tiling.get_usedCoreNum() << " cores, blocks of " << tiling.get_baseM() << "x"
            << tiling.get_baseN() << "x" << tiling.get_baseK() << "\n";
  planner.SetShape(256, 4096, 512);
  planner.SetAType(host::TPosition::TSCM, host::CubeFormat::NZ, host::DataType::DT_FLOAT16);
  planner.GetTiling(tiling);
  const int64_t held =
      int64_t{2} * (256 * 512 + tiling.get_depthB1() * tiling.get_baseN() * tiling.get_baseK());
  std::cout << "TSCM: " << tiling.get_singleCoreM() << " rows "
            << (held <= SizeOf(CoreMemType::L1) ? "fit" : "overflow") << "\n";
  planner.SetFixSplit(512, 512);
  const int64_t status = planner.GetTiling(tiling);
  std::cout << "oversized: " << status << "\n" << CountBroken(500) << " of 500 tilings break a rule\n";
}
