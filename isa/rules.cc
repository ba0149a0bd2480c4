#include "isa/rules.h"

#include <fmt/core.h>

#include <array>

#include "isa/instruction.h"
#include "support/text.h"

namespace pemsim {
namespace {

template <class... Types>
constexpr uint32_t TypeSet(Types... types) {
  return ((1U << Index(types)) | ...);
}

constexpr uint32_t kFloats = TypeSet(DataType::kF16, DataType::kF32);
constexpr uint32_t kWords = kFloats | TypeSet(DataType::kS16, DataType::kU16, DataType::kS32, DataType::kU32);
constexpr int64_t kNoLimit = INT64_MAX;

constexpr std::array kRules = {
#define RULE(id, kind, severity, ...) RuleInfo{FindingKind::kind, Severity::severity, __VA_ARGS__},
#include "isa/rules.def"
};

constexpr std::array kLimits = {
#define LIMIT(id, severity, ...) LimitInfo{Severity::severity, __VA_ARGS__},
#include "isa/rules.def"
};

constexpr std::array kLibraryCalls = {
#define LIBRARY_CALL(name, ...) LibraryCallInfo{#name, __VA_ARGS__},
#include "isa/rules.def"
};

// A table's cell, in which angle brackets would be taken for HTML.
std::string Cell(std::string_view text) {
  return ReplacedAll(ReplacedAll(ReplacedAll(std::string(text), "<", "&lt;"), "__", "\\_\\_"), "*", "×");
}

std::string SeverityCell(Severity severity, std::string_view evidence) {
  return evidence.empty() ? std::string(Name(severity))
                          : fmt::format("{}. {}", Name(severity), Cell(evidence));
}

// Calls with the same rules share a row.
std::string LibraryMarkdown() {
  std::string out = "| Calls | Types | In place | Uses the last 8 KiB of UB |\n|---|---|---|---|\n";
  std::vector<std::string> names;
  for (size_t i = 0; i < kLibraryCalls.size(); ++i) {
    const LibraryCallInfo& call = kLibraryCalls[i];
    names.push_back(fmt::format("`{}`", call.name));
    const bool next_is_alike = i + 1 < kLibraryCalls.size() && kLibraryCalls[i + 1].types == call.types &&
                               kLibraryCalls[i + 1].traits == call.traits;
    if (next_is_alike) continue;
    out += fmt::format("| {} | {} | {} | {} |\n", Join(names, ", "), call.Types(),
                       (call.traits & kWorksInPlace) != 0 ? "a warning"
                       : (call.traits & kSeparate) != 0   ? "no"
                                                          : "not checked",
                       (call.traits & kUsesReservedUb) != 0 ? "yes" : "");
    names.clear();
  }
  return out;
}

}  // namespace

std::span<const RuleInfo> AllRules() { return kRules; }
std::span<const LimitInfo> AllLimits() { return kLimits; }
std::span<const LibraryCallInfo> AllLibraryCalls() { return kLibraryCalls; }

std::string LimitInfo::Allowed() const {
  std::vector<std::string> parts;
  if (most != kNoLimit) {
    parts.push_back(fmt::format("from {} to {}", Grouped(least), Grouped(most)));
  } else if (least > 0) {
    parts.push_back(fmt::format("at least {}", Grouped(least)));
  }
  if (multiple > 1) parts.push_back(fmt::format("a multiple of {}", multiple));
  return Join(parts, ", and ");
}

std::string LibraryCallInfo::Types() const {
  std::vector<std::string> names;
  for (size_t type = 0; type < kDataTypeNames.size(); ++type) {
    if (Takes(static_cast<DataType>(type))) names.emplace_back(kDataTypeNames[type]);
  }
  return Join(names, ", ");
}

Finding FindingOf(Rule rule, Site site, std::string_view values) {
  const RuleInfo& info = kRules[Index(rule)];
  return {info.kind, info.severity, fmt::format("{}. {}. {}", values, info.rule, info.remedy), {{site}}};
}

Finding FindingOf(FieldLimit limit, Site site, int64_t value) {
  const LimitInfo& info = kLimits[Index(limit)];
  return {FindingKind::kInvalidOperand,
          info.severity,
          fmt::format("{}: {} is {}, but must be {}", info.call, info.field, Grouped(value), info.Allowed()),
          {{site}}};
}

std::string RuleReferenceMarkdown() {
  std::string out =
      "## Rules\n\n| Applies to | Rule | Kind | Severity, and the evidence for a warning "
      "|\n|---|---|---|---|\n";
  for (const RuleInfo& rule : kRules) {
    out += fmt::format("| {} | {} | `{}` | {} |\n", Cell(rule.calls), Cell(rule.rule), Name(rule.kind),
                       SeverityCell(rule.severity, rule.evidence));
  }
  out +=
      "\n## Ranges\n\nThese are of the kind `invalid_operand`. A stride counts only where there is a second "
      "piece.\n\n"
      "| Call | Field | Must be | Severity |\n|---|---|---|---|\n";
  for (const LimitInfo& limit : kLimits) {
    out += fmt::format("| {} | {} | {} | {} |\n", limit.call, Cell(limit.field), limit.Allowed(),
                       SeverityCell(limit.severity, limit.evidence));
  }
  return out + "\n## Library calls\n\n" + LibraryMarkdown();
}

}  // namespace pemsim
