#include "experiments/gate/revision.h"

#include <fmt/core.h>

#include "sim/files.h"
#include "sim/finding.h"
#include "sim/text.h"
#include "toolkit/driver/cache.h"
#include "toolkit/driver/process.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// Through env, so that a missing git is a status rather than an exception.
Termination Git(const fs::path& folder, const std::vector<std::string>& arguments) {
  return RunCaptured(Command{{"env", "git", "-C", folder}}.Add(arguments));
}

std::string Checked(const Termination& ending, const std::string& revision, std::string_view trouble) {
  if (!ending.ok())
    throw UserError(fmt::format("--base {}: {}\n{}", revision, trouble, Trimmed(ending.output)));
  return std::string(Trimmed(ending.output));
}

}  // namespace

std::string HeadCommit(const fs::path& folder) {
  const Termination head = Git(folder, {"rev-parse", "--short=12", "HEAD"});
  return head.ok() ? std::string(Trimmed(head.output)) : "";
}

fs::path CheckOut(const fs::path& folder, const std::string& revision, const fs::path& scratch) {
  const std::string top =
      Checked(Git(folder, {"rev-parse", "--show-toplevel"}), revision, "the suite is in no git repository");
  const std::string commit =
      Checked(Git(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"}),
              revision, "git has no such commit. A shallow clone may have to fetch it");
  const fs::path tree = CacheFolder().value_or(scratch) / ("tree-" + commit);
  if (!fs::exists(tree)) {
    // A private index gives the tree as committed, which `git archive` would filter.
    const TemporaryDirectory staging(tree.parent_path());
    const fs::path files = staging.path() / "files";
    fs::create_directory(files);
    for (const std::vector<std::string>& step :
         {std::vector<std::string>{"read-tree", commit},
          {"checkout-index", "--all", "--prefix=" + files.string() + "/"}}) {
      Checked(
          RunCaptured(Command{{"git", "-C", top}, {{"GIT_INDEX_FILE", staging.path() / "index"}}}.Add(step)),
          revision, "git cannot check it out");
    }
    std::error_code raced;
    fs::rename(files, tree, raced);
  }
  return (tree / fs::relative(folder, top)).lexically_normal();
}

}  // namespace pemsim
