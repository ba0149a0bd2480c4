// What --list-sets, --list-sections and --query-metrics print, and the same for the manual.
#pragma once

#include "profiler/sections/sheet.h"
#include "profiler/views/terminal.h"

namespace pemsim {

Sheet SetCatalogue();
Sheet SectionCatalogue();
Sheet AdviceCatalogue();
// With the report's custom metrics. `patterns` are as for --metrics; none means all.
Sheet MetricCatalogue(const Report& report, const std::vector<std::string>& patterns = {});

std::string CatalogueText(const Sheet& catalogue, bool csv);
std::string CatalogueMarkdown(const Sheet& catalogue);

}  // namespace pemsim
