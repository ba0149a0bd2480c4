// CSV, in which users' text stays text.
#pragma once

#include <string>
#include <vector>

#include "profiler/sections/result_table.h"

namespace pemsim {

// Quoted where need be. An apostrophe goes before text that a spreadsheet would take for a formula.
std::string CsvText(std::string_view text);

// A number has up to six decimals, and no exponent.
std::string CsvLine(const std::vector<Cell>& cells);

}  // namespace pemsim
