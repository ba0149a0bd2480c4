#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "support/text.h"
#include "toolkit/operator/project/build.h"

namespace pemsim {
namespace {

constexpr const char* kExamples = R"(A TENSOR has parts between colons, in any order:
  a type and a shape   float16[8,2048], or either alone
  a file               x.npy, or x.bin with a type and a shape
  values               =1,2,3 (repeated to fill the shape), or a random range such as 0..9
Examples:
  pemsim op build AddCustom
  pemsim op run AddCustom --input 'x=float16[8,2048]' --input 'y=float16[8,2048]'
  pemsim op run AddCustom --input x=x.npy --input y=y.npy --output z=z.npy --expect z=golden.npy)";

Action Build(Parser& parser) {
  struct Arguments {
    PackageOptions package;
    Parser::Words defines, include_folders;
    bool debug = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  parser.RequiredOperand("DIR", arguments->package.project, "The folder with op_host and op_kernel");
  parser.Text("-o", "OUT", arguments->package.output,
              "Write OUT/include and OUT/lib, instead of installing under opp/vendors");
  parser.Text("--vendor", "NAME", arguments->package.vendor,
              "Install as this vendor; the default is the project's own, or customize");
  parser.Flag("-g", arguments->debug, "Keep source lines, whatever the project's own options");
  parser.Repeatable("-D", "NAME[=VALUE]", arguments->defines, "Define a macro for host and kernel");
  parser.Repeatable("-I", "FOLDER", arguments->include_folders, "Look for headers there first");
  return [arguments] {
    PackageOptions options = arguments->package;
    const std::string inherited = Environment("ASCFLAGS").value_or("");
    for (const std::string_view flag : Split(inherited, ' ')) {
      if (!flag.empty()) options.flags.emplace_back(flag);
    }
    if (arguments->debug) options.flags.emplace_back("-g");
    for (const std::string& define : arguments->defines) options.flags.push_back("-D" + define);
    for (const std::string& folder : arguments->include_folders) options.flags.push_back("-I" + folder);
    const Package package = BuildPackage(Installation::OfThisProgram(), options);
    fmt::print("{}: lib/libcust_opapi.so, include/{}\n", package.folder.string(),
               Join(package.headers, ", include/"));
    return ExitStatus::kSuccess;
  };
}

// pemsim-op reads these, so that they also work where a program is expected.
struct Forwarded {
  const char* name;
  const char* type;
  const char* help;
  Parser::Words values;
};

Action Run(Parser& parser) {
  struct Arguments {
    std::string project;
    std::vector<Forwarded> forwarded = {
        {"--op", "TYPE", "The operator, if the project has several"},
        {"--input", "NAME=TENSOR", "An input; repeat it for the members of a list"},
        {"--attr", "NAME=VALUE", "An attribute"},
        {"--output", "NAME=TENSOR", "An output's type or shape, or a file to save it in"},
        {"--expect", "NAME=TENSOR", "Compare an output with a file; a difference gives status 1"},
        {"--save", "FOLDER", "Save every output there, as NAME.npy"},
        {"--rtol", "X", "Relative tolerance; the default goes by the output's type"},
        {"--atol", "X", "Absolute tolerance; likewise"},
        {"--repeat", "N",
         "Launch it N times, to see it with warm caches; the outputs are the first launch's"},
        {"--seed", "N", "For random inputs"}};
    RunOptions run;
    OutputOptions output;
  };
  const auto arguments = std::make_shared<Arguments>();
  parser.RequiredOperand("DIR", arguments->project, "The folder with op_host and op_kernel");
  for (Forwarded& option : arguments->forwarded)
    parser.Repeatable(option.name, option.type, option.values, option.help);
  AddRunOptions(parser, arguments->run);
  AddOutputOptions(parser, arguments->output);
  return [arguments] {
    std::vector<std::string> command = {"op", "run", arguments->project};
    for (const Forwarded& option : arguments->forwarded) {
      for (const std::string& value : option.values) command.insert(command.end(), {option.name, value});
    }
    return RunAndReport(arguments->run, {}, arguments->output, command);
  };
}

}  // namespace

ExitStatus OperatorCommand(std::span<char*> argv) {
  const std::vector<Subcommand> commands = {
      {"build", "Makes libcust_opapi.so and the aclnn headers", Build},
      {"run", "Runs and profiles one operator, with no host program", Run},
  };
  return Dispatch({"pemsim op", "Builds or runs an operator project.", Version(), kExamples, commands}, argv);
}

}  // namespace pemsim
