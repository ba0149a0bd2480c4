#include "profiler/views/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace pemsim {
namespace {

std::string Place(const CodeSite& site) {
  if (const Frame* frame = site.UserFrame()) return fmt::format("{}:{}", ShortPath(frame->file), frame->line);
  return fmt::format("{} at pc {:#x}", Printable(site.stack.back().function), site.pc.value());
}

std::string Excerpt(const Report& report, const CodeSite& site) {
  const SourceLine where = LineOf(site);
  const std::string text = SourceText(report, where);
  return text.empty() ? "" : fmt::format("{:>6} | {}\n", where.line, Trimmed(text));
}

std::string Callers(const CodeSite& site) {
  std::string out;
  for (size_t i = site.user_frame + 1; site.user_frame >= 0 && i < site.stack.size(); ++i) {
    const Frame& frame = site.stack[i];
    out += fmt::format("         called from {} at {}:{}\n", Printable(frame.function), ShortPath(frame.file),
                       frame.line);
  }
  return out;
}

std::string FormatFinding(const Report& report, const ReportedFinding& reported, const Terminal& terminal) {
  using Style = Terminal::Style;
  const Finding& finding = reported.finding;
  const std::string place =
      finding.locations.empty() ? "pemsim" : Place(report.At(finding.locations.front().site));
  std::string out =
      fmt::format("{}: {}: {} [{}]{}\n", terminal.Styled(Style::kBold, place),
                  terminal.Styled(finding.severity == Severity::kError ? Style::kRed : Style::kYellow,
                                  reported.allowed ? "allowed" : Name(finding.severity)),
                  Printable(finding.message), Name(finding.kind),
                  reported.count > 1 ? fmt::format(" ({} times)", reported.count) : "");
  for (const Location& location : finding.locations) {
    const CodeSite& site = report.At(location.site);
    if (!location.note.empty()) out += fmt::format("{}: note: {}\n", Place(site), Printable(location.note));
    out += Excerpt(report, site);
    if (&location == finding.locations.data() || finding.kind == FindingKind::kRace) out += Callers(site);
  }
  return out;
}

}  // namespace

std::string FormatFindings(const Report& report, const Terminal& terminal) {
  std::string out;
  for (const ReportedFinding& reported : report.findings) out += FormatFinding(report, reported, terminal);
  const auto is_race = [](const ReportedFinding& reported) {
    return reported.finding.kind == FindingKind::kRace;
  };
  if (std::ranges::any_of(report.findings, is_race))
    out += "pemsim: note: only the paths that this input executed were checked\n";
  return out;
}

}  // namespace pemsim
