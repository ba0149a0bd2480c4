// pemsim-op: the process that loads an operator project's host code for `pemsim op`. Users do not call it.
#include <fmt/core.h>

#include "support/archive.h"
#include "support/files.h"
#include "toolkit/operator/engine/generated_api.h"
#include "toolkit/operator/project/build.h"
#include "toolkit/operator/project/project.h"
#include "toolkit/operator/runner/single_run.h"

namespace pemsim {
namespace {

void WriteSummaries(const aclnn::Library& library, const std::string& path) {
  std::vector<OperatorSummary> summaries;
  summaries.reserve(library.definitions.size());
  for (const auto& [type, make] : library.definitions)
    summaries.push_back(Summarize(aclnn::Operator(library, type)));
  std::string bytes;
  Pack(summaries, bytes);
  ReplaceFile(path, bytes);
}

// One operator that pemsim cannot compile must not keep a project's others from being used.
void CheckKernels(const aclnn::Library& library) {
  std::vector<std::string> problems;
  for (const auto& [type, make] : library.definitions) {
    try {
      const aclnn::Operator op(library, type);
      std::vector<Variant> variants;
      for (const aclnn::Combination& combination : op.Combinations())
        variants.push_back(op.VariantFor(combination, 0));
      CheckKernel(aclnn::ThisInstallation(), op.Source(), variants);
    } catch (const std::runtime_error& error) {
      problems.push_back(fmt::format("{}: {}", type, error.what()));
    }
  }
  if (problems.size() == library.definitions.size()) throw UserError(Join(problems, "\n"));
  for (const std::string& problem : problems) fmt::print(stderr, "pemsim: warning: {}\n", problem);
}

// For a library that holds the kernel file `neighbour`, and wants to launch the operator `type`.
void WriteSibling(const std::string& output, const std::string& type, const std::string& neighbour,
                  std::span<const std::string> flags) {
  const std::optional<std::filesystem::path> folder = FolderOfOperator(type, neighbour);
  if (!folder) throw UserError("neither the project nor its repository has an OP_ADD for this operator");
  const TemporaryDirectory fallback;
  const BuiltFile library = CachedOperatorLibrary(aclnn::ThisInstallation(), *folder, type,
                                                  {flags.begin(), flags.end()}, fallback.path());
  ReplaceFile(output, ReadFile(library.path));
}

ExitStatus Main(std::span<const std::string> arguments) {
  if (arguments.size() < 2) throw UserError("this program is for pemsim op alone");
  if (arguments[0] == "sibling" && arguments.size() >= 4) {
    WriteSibling(arguments[1], arguments[2], arguments[3], arguments.subspan(4));
    return ExitStatus::kSuccess;
  }
  const aclnn::Library& library = aclnn::LoadLibrary(arguments[1]);
  if (arguments[0] == "describe") WriteSummaries(library, arguments.back());
  if (arguments[0] == "check") CheckKernels(library);
  if (arguments[0] != "run") return ExitStatus::kSuccess;
  const Request request(arguments.subspan(2));
  const aclnn::Operator op(library, request.OperatorIn(library));
  return Concerning(op.type, [&] { return RunOnce(op, request); }) ? ExitStatus::kSuccess
                                                                   : ExitStatus::kProgramFailed;
}

}  // namespace
}  // namespace pemsim

int main(int argc, char** argv) {
  try {
    return static_cast<int>(pemsim::Main(std::vector<std::string>(argv + 1, argv + argc)));
  } catch (const std::exception& error) {
    // The build puts its own heading before the messages that it collects.
    std::fprintf(stderr, "%s%s\n", argc > 1 && std::string_view(argv[1]) == "run" ? "pemsim: error: " : "",
                 error.what());
    return static_cast<int>(pemsim::ExitStatus::kBadUsage);
  }
}
