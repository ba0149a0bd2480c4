#include "profiler/report/apply_policy.h"

#include <algorithm>
#include <filesystem>

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// On the finding's own line, or on one of the calls that led there.
bool IsAt(const Allowance& allowance, const CodeSite& site) {
  const fs::path named = fs::absolute(allowance.file).lexically_normal();
  return std::ranges::any_of(site.stack, [&](const Frame& frame) {
    const fs::path file = fs::path(frame.file).lexically_normal();
    return frame.line == allowance.line && (file == named || file.native().ends_with("/" + allowance.file));
  });
}

bool Fits(const Allowance& allowance, const Report& report, const Finding& finding) {
  if (allowance.kind != finding.kind) return false;
  if (allowance.file.empty()) return true;
  if (finding.locations.empty()) return false;
  const auto is_there = [&](const Location& location) { return IsAt(allowance, report.At(location.site)); };
  // Either side names a race, unless that would also hide the first side's races with other lines.
  const bool is_pair = finding.kind == FindingKind::kRace && finding.locations.size() == 2;
  return is_there(finding.locations.front()) || (is_pair && is_there(finding.locations.back()));
}

}  // namespace

std::vector<Allowance> ApplyPolicy(const FindingPolicy& policy, Report& report) {
  std::vector<Allowance> unused = policy.allowed;
  for (ReportedFinding& reported : report.findings) {
    Finding& finding = reported.finding;
    const auto fits = [&](const Allowance& allowance) { return Fits(allowance, report, finding); };
    std::erase_if(unused, fits);
    const bool is_named = std::ranges::any_of(policy.allowed, fits);
    if (is_named && finding.stops_launch) {
      finding.message += ". It stopped the launch, so it cannot be allowed";
    } else if (is_named) {
      reported.allowed = true;
      finding.severity = Severity::kWarning;
    } else if (policy.werror) {
      finding.severity = Severity::kError;
    }
  }
  return unused;
}

void DropHints(Report& report) {
  std::erase_if(report.findings,
                [](const ReportedFinding& one) { return one.finding.kind == FindingKind::kPrecision; });
}

}  // namespace pemsim
