// The sections of the details page, and the sets of them, as --section and --set name them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profiler/sections/tables.h"

namespace pemsim {

struct Section {
  std::string_view name;
  std::string_view meaning;
  std::string_view sets;  // Those that have it, apart from `full`, which has all.
  std::vector<ResultTable (*)(const LaunchFacts&)> tables;
};

inline constexpr std::array<std::string_view, 6> kSectionSets = {"default",  "basic",  "detailed",
                                                                 "roofline", "memory", "full"};

std::span<const Section> AllSections();
bool IsInSet(const Section& section, std::string_view set);

// Those of the sets and those named, in the page's order. A name may be cut short, in any case, or be
// "regex:" and an expression. Throws UserError for one that matches nothing.
std::vector<const Section*> SelectSections(const std::vector<std::string>& sets,
                                           const std::vector<std::string>& names);

}  // namespace pemsim
