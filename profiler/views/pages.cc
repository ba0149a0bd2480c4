#include "profiler/views/pages.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "sim/text.h"

namespace pemsim {
namespace {

std::string CoresUsed(const LaunchReport& launch) {
  std::vector<std::string> parts;
  for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector}) {
    const int64_t count = std::ranges::count(launch.cores, kind, &CoreCounters::kind);
    if (count > 0) parts.push_back(Counted(count, fmt::format("{} core", Name(kind))));
  }
  return parts.empty() ? "no core" : Join(parts, " and ");
}

std::string Heading(const Report& report, size_t index, const Terminal& terminal) {
  const LaunchReport& launch = report.launches[index];
  const bool stopped = std::ranges::any_of(report.findings, [&](const ReportedFinding& reported) {
    return reported.launch == static_cast<int64_t>(index) && reported.finding.severity == Severity::kError;
  });
  const std::string duration =
      fmt::format("{}{} cycles, {:.2f} us", stopped ? "stopped after " : "", Grouped(launch.cycles.count()),
                  report.Microseconds(launch.cycles));
  return fmt::format(
      "{}{}: {} ({} on {} of {})\n", report.launches.size() > 1 ? fmt::format("[{}] ", index) : "",
      terminal.Styled(Terminal::Style::kBold, Clipped(Printable(launch.kernel), terminal.width / 2)),
      terminal.Styled(Terminal::Style::kBold, duration), Counted(launch.block_dim, "block"),
      CoresUsed(launch), Printable(report.soc));
}

std::string KernelOverview(const Report& report, const Terminal& terminal) {
  constexpr size_t kShown = 4;
  struct Kernel {
    std::string name;
    int64_t launches = 0;
    Cycles cycles;
  };
  std::vector<Kernel> kernels;
  Cycles total;
  for (const LaunchReport& launch : report.launches) {
    auto kernel = std::ranges::find(kernels, launch.kernel, &Kernel::name);
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {launch.kernel});
    ++kernel->launches;
    kernel->cycles += launch.cycles;
    total += launch.cycles;
  }
  std::ranges::stable_sort(kernels, std::greater(), &Kernel::cycles);
  Table table({">share", ">launches", ">cycles", ">us", "kernel"});
  for (const Kernel& kernel : std::span(kernels).first(std::min(kShown, kernels.size()))) {
    table.Add({Percent(kernel.cycles.count(), total.count()), Grouped(kernel.launches),
               Grouped(kernel.cycles.count()), fmt::format("{:.2f}", report.Microseconds(kernel.cycles)),
               Printable(kernel.name)});
  }
  return fmt::format(
      "{} launches of {}. The longest follows; --launch N or --page details shows others.\n{}\n",
      Grouped(std::ssize(report.launches)), Counted(std::ssize(kernels), "kernel"), table.Render(terminal));
}

}  // namespace

std::string FormatPages(const Report& report, std::optional<Page> page, std::optional<int64_t> launch,
                        const Terminal& terminal) {
  const std::vector<LaunchReport>& launches = report.launches;
  if (launch && (*launch < 0 || *launch >= std::ssize(launches))) {
    throw UserError(
        fmt::format("there is no launch {}; the report has {}, numbered from 0", *launch, launches.size()));
  }
  if (launches.empty()) return "";
  std::string overview;
  if (!page && !launch) {
    launch = std::ranges::max_element(launches, {}, &LaunchReport::cycles) - launches.begin();
    if (launches.size() > 1) overview = KernelOverview(report, terminal);
  }
  constexpr std::array kBodies = {DetailsPage, SourcePage, InstructionPage, CachePage};
  std::vector<std::string> pages;
  for (int64_t i = 0; i < std::ssize(launches); ++i) {
    if (launch.value_or(i) != i) continue;
    pages.push_back(Heading(report, i, terminal) +
                    kBodies[Index(page.value_or(Page::kDetails))](report, launches[i], terminal));
  }
  return overview + Join(pages, "\n");
}

std::string FormatHints(const Report& report) {
  std::string out;
  if (report.launches.empty() && report.findings.empty())
    out += "pemsim: note: the program launched no kernel\n";
  if (!std::ranges::all_of(report.launches, &LaunchReport::has_lines)) {
    out += "pemsim: hint: compile with -g to see source lines\n";
  }
  if (std::ranges::count(report.launches, "-O0", &LaunchReport::optimization) > 0) {
    out +=
        "pemsim: warning: kernels built with -O0 spend far longer in the scalar unit than on a card; use -O2 "
        "for timings\n";
  }
  std::set<std::string> stale;
  for (const CodeSite& site : report.sites) {
    if (site.user_frame >= 0 && !report.sources.contains(site.UserFrame()->file))
      stale.insert(site.UserFrame()->file);
  }
  for (const std::string& file : stale) {
    out +=
        fmt::format("pemsim: note: {} has changed or gone since it was compiled, so its text is not shown\n",
                    ShortPath(file));
  }
  return out;
}

}  // namespace pemsim
