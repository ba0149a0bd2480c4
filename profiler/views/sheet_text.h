// Sheets, laid out for a terminal.
#pragma once

#include "profiler/sections/sheet.h"
#include "profiler/views/terminal.h"

namespace pemsim {

// Blank for an empty cell, and for a count of 0.
std::string CellText(const Cell& cell, Column::Kind kind);

std::string RenderSheet(const Report& report, const Sheet& sheet, const Terminal& terminal);

// Breaks printable text into lines that start with `indent` spaces.
std::string Wrapped(std::string_view text, int indent, const Terminal& terminal);

}  // namespace pemsim
