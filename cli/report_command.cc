#include <memory>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "profiler/report/choice.h"

namespace pemsim {
namespace {

struct Arguments {
  std::string file;
  ChoiceOptions choice;
  OutputOptions output;
};

ExitStatus Show(const Arguments& arguments) {
  if (arguments.file.empty()) {
    if (PrintCatalogues(arguments.output)) return ExitStatus::kSuccess;
    throw UserError("report needs a .pemrep file");
  }
  // Only -o -f may replace it.
  CheckOutputs(arguments.output, {arguments.output.overwrite ? "" : ReportFile(arguments.file)});
  Report report = OpenReport(arguments.file);
  KeepChosen(report, arguments.choice.Choice());
  CheckPageOptions(report, arguments.output.page, arguments.output.contents);
  if (PrintCatalogues(arguments.output, report)) return ExitStatus::kSuccess;
  return WriteOutputs(report, arguments.output, ExitStatus::kSuccess);
}

}  // namespace

Action ReportCommand(Parser& parser) {
  const auto arguments = std::make_shared<Arguments>();
  parser.Text("FILE", "", arguments->file, "A .pemrep file");
  AddChoiceOptions(parser, arguments->choice);
  AddOutputOptions(parser, arguments->output);
  return [arguments] { return Show(*arguments); };
}

}  // namespace pemsim
