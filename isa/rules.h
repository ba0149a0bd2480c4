// The rows of rules.def, and the findings that come of breaking them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/rule_ids.h"
#include "sim/finding.h"

namespace pemsim {

struct RuleInfo {
  FindingKind kind;
  Severity severity;
  std::string_view calls;
  std::string_view rule;
  std::string_view remedy;
  std::string_view evidence;
};

struct LimitInfo {
  Severity severity;
  std::string_view call;
  std::string_view field;
  int64_t least;
  int64_t most;
  int64_t multiple;
  std::string_view evidence;

  bool Allows(int64_t value) const { return value >= least && value <= most && value % multiple == 0; }
  // "from 1 to 8,192, and a multiple of 16".
  std::string Allowed() const;
};

struct LibraryCallInfo {
  std::string_view name;
  uint32_t types;
  uint32_t traits;

  bool Takes(DataType type) const { return (types >> static_cast<int>(type) & 1) != 0; }
  // "f16, f32".
  std::string Types() const;
};

std::span<const RuleInfo> AllRules();
std::span<const LimitInfo> AllLimits();
std::span<const LibraryCallInfo> AllLibraryCalls();

// `values` says what broke it. The rule and the remedy follow.
Finding FindingOf(Rule rule, Site site, std::string_view values);
Finding FindingOf(FieldLimit limit, Site site, int64_t value);

// Adds the finding, or counts it again at its site. `values()` is called only for a new one, which is
// returned.
template <class Values>
Finding* Break(std::vector<Finding>& findings, Rule rule, Site site, Values values) {
  const RuleInfo& info = AllRules()[static_cast<size_t>(rule)];
  if (CountAgain(findings, info.kind, info.severity, site) != nullptr) return nullptr;
  return &findings.emplace_back(FindingOf(rule, site, values()));
}

// The generated part of docs/rules.md.
std::string RuleReferenceMarkdown();

}  // namespace pemsim
