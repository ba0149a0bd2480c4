#include "profiler/msprof/sub_cores.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace pemsim::msprof {

std::string SubCore::Name() const {
  return fmt::format("core{}.{}{}", ai_core, IsCube() ? "cubecore" : "veccore", number);
}

SubCores SubCoresOf(const LaunchFacts& facts, const std::set<int64_t>& ai_cores) {
  const auto& on_chip = facts.peaks.cores;
  const int64_t vectors_in_core = std::max<int64_t>(
      on_chip[Index(CoreKind::kVector)] / std::max<int64_t>(on_chip[Index(CoreKind::kCube)], 1), 1);
  const int64_t vectors_in_block = MixBlocks(facts).value_or(facts.launch.block_dim) / facts.launch.block_dim;
  SubCores cores;
  std::array<int64_t, kCoreKinds.size()> seen{};
  for (const CoreCounters& counters : facts.launch.cores) {
    const bool is_cube = counters.kind == CoreKind::kCube;
    const int64_t in_core = is_cube ? 1 : vectors_in_core;
    const int64_t in_block = is_cube ? 1 : std::max<int64_t>(vectors_in_block, 1);
    const int64_t ordinal = seen[Index(counters.kind)]++;
    cores.push_back({static_cast<int32_t>(cores.size()), counters, counters.index / in_core,
                     counters.index % in_core, ordinal / in_block,
                     fmt::format("{}{}", Name(counters.kind), ordinal % in_block)});
  }
  for (const CoreSite& row : facts.launch.profile.core_sites) {
    cores.at(row.core).sites.push_back(&row);
    cores[row.core].total += row.counters;
  }
  for (const CoreTraffic& moved : facts.launch.profile.core_traffic)
    cores.at(moved.core).traffic[Index(moved.path)] += moved.bytes;
  std::erase_if(cores,
                [&](const SubCore& core) { return !ai_cores.empty() && !ai_cores.contains(core.ai_core); });
  std::ranges::sort(cores, {}, [](const SubCore& core) { return std::tie(core.block, core.part); });
  return cores;
}

std::string_view OperatorType(const LaunchFacts& facts) {
  return MixBlocks(facts) ? "mix" : facts.cores[Index(CoreKind::kCube)] > 0 ? "cube" : "vector";
}

std::optional<int64_t> MixBlocks(const LaunchFacts& facts) {
  const int64_t cubes = facts.cores[Index(CoreKind::kCube)];
  const int64_t vectors = facts.cores[Index(CoreKind::kVector)];
  if (cubes == 0 || vectors == 0) return std::nullopt;
  return facts.launch.block_dim * DivideUp(vectors, cubes);
}

std::string_view PipeOf(const CodeSite& site) {
  static const std::set<std::string_view> kFlowControl = {"BEQ",  "BNE", "BLT",  "BGE", "BLTU",
                                                          "BGEU", "JAL", "JALR", "DCCI"};
  if (site.text == "BAR ALL") return "ALL";
  return kFlowControl.contains(site.name) ? "FLOWCTRL" : Name(site.pipe);
}

std::string FirstOperand(const CodeSite& site) {
  const std::string_view first = std::string_view(site.operands).substr(0, site.operands.find(' '));
  return first.empty() ? "0" : std::string(first.substr(first.find('=') + 1));
}

std::string DetailOf(const CodeSite& site) {
  std::vector<std::string_view> words = Split(site.text, ' ');
  if (words.size() < 2 && site.operands.empty()) return "";
  // A stored report may have any text.
  words.resize(2);
  const auto vendor_spelling = [](std::string_view pipes) {
    return ReplacedAll(ReplacedAll(std::string(pipes), "VECTOR", "VEC"), "->", ",TRIGGERPIPE:");
  };
  if (site.name == "BAR") return "PIPE:" + vendor_spelling(words[1]);
  if (site.name == "SET_FLAG" || site.name == "WAIT_FLAG")
    return fmt::format("PIPE:{},FLAGID:{},", vendor_spelling(words[1]), FirstOperand(site));
  if (site.operands.empty()) return ReplacedAll(site.text.substr(words[0].size()), " ", "");
  std::string detail = ReplacedAll(ReplacedAll(site.operands, "=", ":"), " ", ",");
  if (words[0].size() > site.name.size()) {
    std::string types = ReplacedAll(std::string(words[0].substr(site.name.size())), ".", "");
    std::ranges::transform(types, types.begin(), [](unsigned char c) { return std::toupper(c); });
    detail += ",Dtype:" + types;
  }
  return detail;
}

std::vector<std::string> CodeOf(const CodeSite& site) {
  std::vector<std::string> lines;
  for (int64_t depth = site.user_frame; depth >= 0 && depth < std::ssize(site.stack); ++depth)
    lines.push_back(fmt::format("{}:{}", site.stack[depth].file, site.stack[depth].line));
  return lines;
}

std::string PcText(Address pc) { return fmt::format("{:#010x}", pc.value()); }

double Bandwidth(const Report& report, Bytes bytes, Cycles time) {
  return Ratio(Real(bytes) / (1 << 30), report.Microseconds(time) / 1e6).value_or(0);
}

}  // namespace pemsim::msprof
