#include <memory>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "experiments/declared_metrics.h"

namespace pemsim {
namespace {

struct Arguments {
  RunOptions run;
  ChoiceOptions choice;
  OutputOptions output;
  std::vector<std::string> command;
};

ExitStatus Run(const Arguments& arguments) {
  Report declared;
  if (arguments.output.lists_metrics)
    declared.custom_metrics = DeclaredMetrics(arguments.run.Request({}).settings);
  if (PrintCatalogues(arguments.output, declared)) return ExitStatus::kSuccess;
  if (arguments.command.empty()) throw UserError("run needs a program or a source file");
  return RunAndReport(arguments.run, arguments.choice, arguments.output, arguments.command);
}

}  // namespace

Action RunCommand(Parser& parser) {
  const auto arguments = std::make_shared<Arguments>();
  AddRunOptions(parser, arguments->run);
  AddChoiceOptions(parser, arguments->choice);
  AddOutputOptions(parser, arguments->output);
  parser.Program(arguments->command);
  return [arguments] { return Run(*arguments); };
}

}  // namespace pemsim
