// What a card's counters would say of one sub-core.
#pragma once

#include <map>

#include "profiler/msprof/sub_cores.h"

namespace pemsim::msprof {

// By the name of their column in the board's CSV files, less its "aic_" or "aiv_".
using Figures = std::map<std::string, double, std::less<>>;

Figures FiguresOf(const LaunchFacts& facts, const SubCore& core);

// As the vendor writes it: a count whole, and anything else with six decimals.
std::string FigureText(std::string_view name, double value);

}  // namespace pemsim::msprof
