#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "cli/shared_options.h"

namespace pemsim {
namespace {

struct Arguments {
  RunOptions run;
  OutputOptions output;
  std::vector<std::string> command;
};

ExitStatus Run(const Arguments& arguments) {
  if (arguments.command.empty()) throw UserError("run needs a program or a source file");
  const RunRequest request = arguments.run.Request(arguments.command);
  CheckOutputs(arguments.output);
  const RunOutcome outcome = RunProgram(Installation::OfThisProgram(), request);
  WriteOutputs(outcome.report, arguments.output);
  if (!outcome.failure.empty()) fmt::print(stderr, "pemsim: {}\n", outcome.failure);
  return static_cast<ExitStatus>(outcome.report.exit_status);
}

}  // namespace

Action RunCommand(Parser& parser) {
  const auto arguments = std::make_shared<Arguments>();
  AddRunOptions(parser, arguments->run);
  AddOutputOptions(parser, arguments->output);
  parser.Program(arguments->command);
  return [arguments] { return Run(*arguments); };
}

}  // namespace pemsim
