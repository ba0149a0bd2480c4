// Turns launch records into a report, resolving each PC to source lines once.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "config/chip.h"
#include "profiler/collect/spool.h"
#include "profiler/report/report.h"

namespace pemsim {

class ReportBuilder {
 public:
  explicit ReportBuilder(const Chip& chip);
  ReportBuilder(const ReportBuilder&) = delete;
  ReportBuilder& operator=(const ReportBuilder&) = delete;
  ~ReportBuilder();

  // A bundle must come before the launches of its kernels. Repeats are harmless.
  void AddBundle(std::string_view bytes);
  void AddLaunch(const LaunchRecord& record);

  Report& report() { return report_; }

 private:
  struct Symbols;

  Site Resolve(Symbols& symbols, Address pc, Site caller);
  void KeepSource(const Symbols& symbols, const std::string& path);
  void AddFinding(Finding finding, int64_t launch);

  Report report_;
  std::map<std::string, std::unique_ptr<Symbols>, std::less<>> modules_;
};

}  // namespace pemsim
