// What --list-sets, --list-sections and --query-metrics print, and the same for the manual.
#pragma once

#include "profiler/sections/result_table.h"
#include "profiler/views/terminal.h"

namespace pemsim {

ResultTable SetCatalogue();
ResultTable SectionCatalogue();
ResultTable AdviceCatalogue();
// With the report's custom metrics. `patterns` are as for --metrics; none means all.
ResultTable MetricCatalogue(const Report& report, const std::vector<std::string>& patterns = {});

std::string CatalogueText(const ResultTable& catalogue, bool csv);
std::string CatalogueMarkdown(const ResultTable& catalogue);

}  // namespace pemsim
