#include "toolkit/driver/bundler.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/finding.h"
#include "toolkit/driver/each_kind.h"
#include "toolkit/driver/kernel_types.h"

namespace pemsim {
namespace {

// Inferred types must not depend on the user's optimisation level.
constexpr const char* kInferenceLevel = "-O2";

std::vector<const Bitcode*> Others(const DeviceUnit& unit, std::span<const DeviceUnit> all, CoreKind kind) {
  std::vector<const Bitcode*> others;
  for (const DeviceUnit& other : all) {
    if (&other != &unit && !other.bitcode[Index(kind)].bytes.empty())
      others.push_back(&other.bitcode[Index(kind)]);
  }
  return others;
}

void RefuseUninitialized(const DeviceUnit& unit, CoreKind kind, const Image& image) {
  for (const std::string& symbol : unit.bitcode[Index(kind)].uninitialized) {
    if (!image.HasVariable(symbol)) continue;
    throw UserError(
        fmt::format("{}: a kernel uses the global {}, which is initialised at run time; make it constexpr "
                    "or pass it as an argument",
                    unit.source, DisplayName(symbol)));
  }
}

}  // namespace

Bundle MakeBundle(const Toolchain& tools, const DeviceUnit& unit, std::span<const DeviceUnit> all) {
  Bundle bundle = unit.bundle;
  const bool relinks = unit.may_use_cube && bundle.optimization != kInferenceLevel;
  Images images;
  ForEachKind(unit.may_use_cube, [&](CoreKind kind) {
    const auto link = [&](const std::string& optimization) {
      return tools.LinkDevice(unit.bitcode[Index(kind)], Others(unit, all, kind), kind, optimization);
    };
    bundle.elf[Index(kind)] = link(bundle.optimization);
    images[Index(kind)].emplace(relinks ? link(kInferenceLevel) : bundle.elf[Index(kind)]);
    RefuseUninitialized(unit, kind, *images[Index(kind)]);
  });
  bundle.kernels = FindKernels(images);
  for (const CoreKind kind : kCoreKinds) {
    const auto runs_there = [kind](const KernelEntry& kernel) {
      return CoresPerBlock(kernel.type, kind) > 0;
    };
    if (std::ranges::none_of(bundle.kernels, runs_there)) bundle.elf[Index(kind)].clear();
  }
  for (const DeviceUnit& other : all) {
    if (&other != &unit)
      bundle.sources.insert(bundle.sources.end(), other.bundle.sources.begin(), other.bundle.sources.end());
  }
  return bundle;
}

}  // namespace pemsim
