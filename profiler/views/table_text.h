// Tables, laid out for a terminal.
#pragma once

#include "profiler/sections/result_table.h"
#include "profiler/views/terminal.h"

namespace pemsim {

// Blank for an empty cell, and for a count of 0.
std::string CellText(const Cell& cell, Column::Kind kind);

std::string RenderTable(const Report& report, const ResultTable& table, const Terminal& terminal);

// Breaks printable text into lines that start with `indent` spaces.
std::string Wrapped(std::string_view text, int indent, const Terminal& terminal);

}  // namespace pemsim
