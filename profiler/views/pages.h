// The pages of a report, for a terminal or as CSV.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "profiler/sections/sections.h"
#include "profiler/views/terminal.h"

namespace pemsim {

enum class Page : uint8_t { kDetails, kSource, kInstructions, kCache, kRaw, kKernels };
inline constexpr std::array<std::string_view, 6> kPageNames = {"details", "source", "instr",
                                                               "cache",   "raw",    "kernels"};

// What --set, --section, --metrics and --csv ask for.
struct PageOptions {
  std::vector<std::string> sets;
  std::vector<std::string> sections;
  std::vector<std::string> metrics;
  bool csv = false;

  bool ChoosesContents() const { return !sets.empty() || !sections.empty() || !metrics.empty(); }
};

// With nothing chosen, the result fits one screen however many launches there were. Otherwise it shows the
// page for that launch, or for each. Throws UserError if there is no such launch, section or metric.
std::string FormatPages(const Report& report, std::optional<Page> page, std::optional<int64_t> launch,
                        const Terminal& terminal, const PageOptions& options = {});

// Throws as that does, for a section or metric.
void CheckPageOptions(const Report& report, std::optional<Page> page, const PageOptions& options);

// What the reader should know before trusting the pages, one line each.
std::string FormatHints(const Report& report);

// The options, resolved against a report.
struct PageContents {
  std::vector<const Section*> sections;
  std::vector<Metric> metrics;  // Those that were named.
  bool brief = false;           // No section was, so the default ones go without titles.
};

// The body of each page.
std::string DetailsPage(const LaunchFacts& facts, const PageContents& contents, const Terminal& terminal);
std::string SourcePage(const LaunchFacts& facts, const PageContents& contents, const Terminal& terminal);
std::string InstructionPage(const LaunchFacts& facts, const PageContents& contents, const Terminal& terminal);
std::string CachePage(const LaunchFacts& facts, const PageContents& contents, const Terminal& terminal);
std::string RawPage(const LaunchFacts& facts, const PageContents& contents, const Terminal& terminal);

// One table for all the launches, which are indices into the report's.
std::string CsvPage(const Report& report, Page page, const std::vector<size_t>& launches,
                    const PageContents& contents);

}  // namespace pemsim
