// The pages of a report, for a terminal.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "profiler/views/terminal.h"

namespace pemsim {

enum class Page : uint8_t { kDetails, kSource, kInstructions, kCache };
inline constexpr std::array<std::string_view, 4> kPageNames = {"details", "source", "instr", "cache"};

// With neither a page nor a launch, the result fits one screen however many launches there were.
// Otherwise it shows the page for that launch, or for each. Throws UserError if there is no such launch.
std::string FormatPages(const Report& report, std::optional<Page> page, std::optional<int64_t> launch,
                        const Terminal& terminal);

// What the reader should know before trusting the pages, one line each.
std::string FormatHints(const Report& report);

// The body of each page.
std::string DetailsPage(const Report& report, const LaunchReport& launch, const Terminal& terminal);
std::string SourcePage(const Report& report, const LaunchReport& launch, const Terminal& terminal);
std::string InstructionPage(const Report& report, const LaunchReport& launch, const Terminal& terminal);
std::string CachePage(const Report& report, const LaunchReport& launch, const Terminal& terminal);

// The one or two causes that account for most of the waiting, as shares of `whole`.
std::string MainWaits(const TimeSplit& time, Cycles whole);

}  // namespace pemsim
