// The blocks that tie figures to code.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profiler/formats/json_parts.h"
#include "profiler/msprof/blocks.h"
#include "support/text.h"

namespace pemsim::msprof {
namespace {

enum ColumnType : uint8_t { kHidden = 0, kInteger = 1, kText = 3, kPercentage = 4 };

constexpr size_t kPathBytes = 4096;
constexpr size_t kLargestSource = 10 << 20;

// An instruction or a line, on each sub-core.
struct Code {
  Site site = kNoSite;
  std::set<Address> pcs;
  std::vector<CoreSite> by_core;

  void Add(const CodeSite& code, const CoreSite& row, size_t core, size_t cores) {
    site = row.site;
    pcs.insert(code.pc);
    by_core.resize(cores);
    by_core[core].counters += row.counters;
    by_core[core].spans += row.spans;
  }
};

struct CodeColumn {
  const char* name;
  ColumnType type;
  std::optional<double> (*value)(const CoreSite&);
};

std::optional<double> UnlessZero(int64_t value) {
  return value == 0 ? std::nullopt : std::optional(Real(value));
}

constexpr std::array<CodeColumn, 7> kCodeColumns = {{
    {"Cycles", kInteger, [](const CoreSite& of) { return std::optional(Real(of.spans)); }},
    {"Instructions Executed", kInteger,
     [](const CoreSite& of) { return std::optional(Real(of.counters.count)); }},
    {"Process Bytes", kInteger,
     [](const CoreSite& of) { return UnlessZero(of.counters[Counter::kGmBytes]); }},
    {"RealStallCycles", kInteger,
     [](const CoreSite& of) { return std::optional(Real(of.counters.time.Waiting())); }},
    {"UB Conflict Cycles", kInteger,
     [](const CoreSite& of) { return UnlessZero(of.counters.time[Wait::kBankConflict].count()); }},
    {"Vector Utilization Percentage", kPercentage,
     [](const CoreSite& of) {
       return Percentage(Real(of.counters[Counter::kActiveLanes]), Real(of.counters[Counter::kLanes]));
     }},
    {"L2Cache Hit Rate", kPercentage,
     [](const CoreSite& of) {
       return Percentage(Real(of.counters[Counter::kL2Hits]),
                         Real(of.counters[Counter::kL2Hits] + of.counters[Counter::kL2Misses]));
     }},
}};

// Insight reads an integer beyond 32 bits as 0, and likewise a real number without a decimal point.
std::string Number(std::optional<double> value, ColumnType type) {
  if (type == kPercentage) return fmt::format("{:.2f}", value.value_or(-1));
  return std::to_string(std::min<int64_t>(std::llround(value.value_or(-1)), INT32_MAX));
}

std::string Figures(const Code& code) {
  std::string fields;
  for (const CodeColumn& column : kCodeColumns) {
    std::vector<std::string> values;
    values.reserve(code.by_core.size());
    for (const CoreSite& of : code.by_core) values.push_back(Number(column.value(of), column.type));
    fields += fmt::format(R"(,"{}":[{}])", column.name, Join(values, ","));
  }
  return fields;
}

std::string Types() {
  std::string fields;
  for (const CodeColumn& column : kCodeColumns)
    fields += fmt::format(R"(,"{}":{})", column.name, int{column.type});
  return fields;
}

std::string Ranges(const std::set<Address>& pcs) {
  constexpr Bytes kWord(4);
  std::vector<std::string> ranges;
  for (auto first = pcs.begin(); first != pcs.end();) {
    auto last = first;
    while (std::next(last) != pcs.end() && *std::next(last) - *last <= kWord) ++last;
    ranges.push_back(fmt::format(R"(["{}","{}"])", PcText(*first), PcText(*last)));
    first = std::next(last);
  }
  return "[" + Join(ranges, ",") + "]";
}

std::string LineBlock(const std::map<std::string, std::map<int32_t, Code>>& files, const std::string& cores) {
  std::vector<std::string> entries;
  for (const auto& [path, lines] : files) {
    std::vector<std::string> rows;
    for (const auto& [line, code] : lines)
      rows.push_back(
          fmt::format(R"({{"Line":{},"Address Range":{}{}}})", line, Ranges(code.pcs), Figures(code)));
    entries.push_back(fmt::format(R"({{"Source":{},"Lines":[{}]}})", JsonString(path), Join(rows, ",")));
  }
  return fmt::format(
      R"({{"Cores":[{}],"Files Dtype":{{"Lines":{{"Line":{},"Address Range":{}{}}}}},"Files":[{}]}})", cores,
      int{kInteger}, int{kHidden}, Types(), Join(entries, ","));
}

std::string InstructionBlock(const Report& report, const std::map<Address, Code>& instructions,
                             const std::string& cores) {
  std::vector<std::string> rows;
  for (const auto& [pc, code] : instructions) {
    const CodeSite& site = report.At(code.site);
    const std::vector<std::string> stack = CodeOf(site);
    rows.push_back(fmt::format(R"({{"Address":"{}","AscendC Inner Code":{},"Source":{},"Pipe":"{}"{}}})",
                               PcText(pc), JsonString(stack.empty() ? "" : stack.front()),
                               JsonString(site.text), PipeOf(site), Figures(code)));
  }
  return fmt::format(
      R"({{"Cores":[{0}],"Instructions Dtype":{{"Instructions":{{"Address":{1},"AscendC Inner Code":{1},"Source":{1},"Pipe":{1}{2}}}}},"Instructions":[{3}]}})",
      cores, int{kText}, Types(), Join(rows, ","));
}

// A record is a set, and its addresses are those of the instructions that used it.
std::string HeatmapBlock(const LaunchFacts& facts) {
  struct Side {
    int64_t count = 0;
    std::set<Address> pcs;
  };
  std::map<int64_t, std::array<Side, 2>> sets;
  for (const L2Cell& cell : facts.launch.l2) {
    for (const auto& [index, count] : {std::pair(0, cell.counts.hits), std::pair(1, cell.counts.misses)}) {
      Side& side = sets[cell.set][index];
      side.count += count;
      if (count > 0) side.pcs.insert(facts.report.At(cell.site).pc);
    }
  }
  std::vector<std::string> records;
  for (int64_t set = 0; set < facts.report.l2_sets; ++set) {
    const std::array<Side, 2> sides = sets.contains(set) ? sets[set] : std::array<Side, 2>();
    const auto text = [&](const Side& side) {
      return fmt::format(R"({{"Value":[{},{:.4f}],"Address Range":{}}})", side.count,
                         Ratio(Real(side.count), Real(sides[0].count + sides[1].count)).value_or(0),
                         Ranges(side.pcs));
    };
    records.push_back(
        fmt::format(R"({{"Cacheline Id":{},"Hit":{},"Miss":{}}})", set, text(sides[0]), text(sides[1])));
  }
  return fmt::format(R"({{"Cacheline Records":[{}]}})", Join(records, ","));
}

}  // namespace

std::string Framed(Block type, std::string_view payload, std::string_view path) {
  constexpr char kMark = 0x5A;
  if (payload.empty()) return "";
  const size_t padding = (4 - payload.size() % 4) % 4;
  std::string block;
  for (size_t byte = 0; byte < sizeof(uint64_t); ++byte)
    block += static_cast<char>((payload.size() + padding) >> (8 * byte));
  // Version 0 makes Insight find an instruction's line by its "AscendC Inner Code".
  block += {static_cast<char>(type), static_cast<char>(padding), type == Block::kInstructions ? '\0' : kMark,
            kMark};
  if (type == Block::kSource) {
    std::string field(path.substr(0, kPathBytes - 1));
    field.resize(kPathBytes);
    block += field;
  }
  return block.append(payload).append(padding, '\0');
}

std::string SourceBlocks(const LaunchFacts& facts, const SubCores& cores) {
  const Report& report = facts.report;
  std::map<Address, Code> instructions;
  std::map<std::string, std::map<int32_t, Code>> files;
  std::vector<std::string> names;
  for (const SubCore& core : cores) {
    for (const CoreSite* row : core.sites) {
      const CodeSite& site = report.At(row->site);
      instructions[site.pc].Add(site, *row, names.size(), cores.size());
      std::set<SourceLine> stack;
      for (int64_t depth = site.user_frame; depth >= 0 && depth < std::ssize(site.stack); ++depth)
        stack.insert({site.stack[depth].file, site.stack[depth].line});
      for (const SourceLine& where : stack) {
        if (where.line > 0 && report.sources.contains(where.file))
          files[where.file][where.line].Add(site, *row, names.size(), cores.size());
      }
    }
    names.push_back(JsonString(core.Name()));
  }
  std::string blocks;
  for (const auto& [path, lines] : files)
    blocks +=
        Framed(Block::kSource, ValidUtf8(report.sources.at(path)).substr(0, kLargestSource), ValidUtf8(path));
  return blocks + Framed(Block::kLines, LineBlock(files, Join(names, ","))) +
         Framed(Block::kInstructions, InstructionBlock(report, instructions, Join(names, ","))) +
         Framed(Block::kCacheHeatmap, HeatmapBlock(facts));
}

}  // namespace pemsim::msprof
