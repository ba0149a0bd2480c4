#include <memory>

#include "cli/commands.h"
#include "experiments/destination.h"
#include "experiments/gate/diff_reports.h"
#include "experiments/output.h"

namespace pemsim {

Action DiffCommand(Parser& parser) {
  struct Arguments {
    std::string base;
    std::string now;
    DiffOptions options;
  };
  const auto arguments = std::make_shared<Arguments>();
  parser.Real("--max-regression", "PERCENT", arguments->options.max_regression,
              "Exit with 3 if a kernel is slower by more than this");
  parser.Integer("--lines", 0, arguments->options.lines,
                 "Source lines to show for each kernel; the default is 10");
  parser.Text("--json", "FILE", arguments->options.json, "Write every change; - is standard output");
  parser.RequiredOperand("BASE", arguments->base, "A saved report");
  parser.RequiredOperand("NEW", arguments->now, "Another");
  return [arguments] {
    CheckDestinations({arguments->options.json}, {ReportFile(arguments->base), ReportFile(arguments->now)});
    return DiffReports(OpenReport(arguments->base), OpenReport(arguments->now), arguments->options);
  };
}

}  // namespace pemsim
