#include "tools/docs/reference.h"

#include <fmt/core.h>

#include "config/describe.h"
#include "isa/disassemble.h"
#include "isa/rules.h"
#include "profiler/views/catalogue.h"
#include "sim/counters.h"
#include "support/files.h"

namespace pemsim {
namespace {

constexpr std::string_view kMark = "<!-- tools/update-docs generates the rest of this page. -->";

std::string CounterReferenceMarkdown() {
  std::string out = "## Waits\n\n| Cause | Holds the pipe | Meaning |\n|---|---|---|\n";
  for (const WaitInfo& wait : kWaits)
    out += fmt::format("| `{}` | {} | {} |\n", wait.name, wait.holds_pipe ? "yes" : "no", wait.meaning);
  out += "\n## Counts\n\n| Name | Meaning |\n|---|---|\n";
  for (const CounterInfo& counter : kCounterInfos)
    out += fmt::format("| `{}` | {} |\n", counter.name, counter.meaning);
  return out;
}

std::string MetricReferenceMarkdown() {
  return fmt::format("## Advice\n\n{}\n## Sections\n\n{}\n## Sets\n\n{}\n## Metrics\n\n{}",
                     CatalogueMarkdown(AdviceCatalogue()), CatalogueMarkdown(SectionCatalogue()),
                     CatalogueMarkdown(SetCatalogue()), CatalogueMarkdown(MetricCatalogue({})));
}

// One row for each reason.
std::string NoEffectMarkdown() {
  struct Call {
    std::string_view name;
    std::string_view reason;
  };
  const std::vector<Call> calls = {
#define PEMSIM_ASCENDC(head, name, parameters, reason) {#name, reason},
#define PEMSIM_INTRINSIC(name, parameters, reason) {#name, reason},
#define PEMSIM_HOST PEMSIM_INTRINSIC
#define PEMSIM_SETTING(name, reason) {#name, reason},
#define PEMSIM_IN_PLACE(name, reason) {name, reason},
#include "pemsim/no_effect.def"
  };
  std::string out = "## Calls with no effect\n\n| Why | Calls |\n|---|---";
  for (std::string_view previous; const auto& [name, reason] : calls) {
    out += reason == previous ? fmt::format(", `{}`", name) : fmt::format(" |\n| {} | `{}`", reason, name);
    previous = reason;
  }
  return out + " |\n";
}

}  // namespace

std::map<std::string, std::string> CurrentPages() {
  std::map<std::string, std::string> pages = {
      {"docs/ascendc.md", NoEffectMarkdown()},         {"docs/config.md", KeyReferenceMarkdown()},
      {"docs/isa.md", IsaReferenceMarkdown()},         {"docs/metrics.md", MetricReferenceMarkdown()},
      {"docs/reports.md", CounterReferenceMarkdown()}, {"docs/rules.md", RuleReferenceMarkdown()}};
  for (auto& [path, page] : pages) {
    const std::string written = ReadFile(path);
    page = fmt::format("{}{}\n\n{}", written.substr(0, written.find(kMark)), kMark, page);
  }
  return pages;
}

}  // namespace pemsim
