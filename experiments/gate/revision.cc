#include "experiments/gate/revision.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "sim/finding.h"
#include "support/text.h"
#include "toolkit/cache/cache.h"
#include "toolkit/process/process.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// Through env, so that a missing git is a status rather than an exception.
Command GitIn(const fs::path& folder) { return {{"env", "git", "-C", folder}}; }

fs::path Moved(const fs::path& path, const fs::path& from, const fs::path& to) {
  std::error_code missing;
  const fs::path normal = path.lexically_normal();
  // A link within the tree is left for the other tree to resolve.
  const fs::path real = IsWithin(normal.native(), from) ? normal : fs::weakly_canonical(path, missing);
  if (path.is_relative() || !IsWithin(real.native(), from)) return path;
  return (to / real.lexically_relative(from)).lexically_normal();
}

}  // namespace

std::string HeadCommit(const fs::path& folder) {
  const Termination head = RunCaptured(GitIn(folder).Add({"rev-parse", "--short=12", "HEAD"}));
  return head.ok() ? std::string(Trimmed(head.output)) : "";
}

Revision::Revision(const fs::path& folder, std::string name) : name_(std::move(name)), top_(folder) {
  top_ = fs::canonical(Git({"rev-parse", "--show-toplevel"}, "the suite is in no git repository"));
  const std::string commit =
      Git({"rev-parse", "--verify", "--quiet", "--end-of-options", name_ + "^{commit}"},
          "git has no such commit. A shallow clone may have to fetch it");
  const fs::path list = scratch_.path() / "changed";
  Git({"--no-optional-locks", "diff", "--no-renames", "--no-relative", "--ignore-submodules=untracked",
       "--name-only", "-z", "--output=" + list.string(), commit, "--"},
      "git cannot compare it with the working tree");
  const std::string names = ReadFile(list);
  for (const std::string_view changed : Split(names, '\0')) changed_.emplace(changed);
  if (changed_.empty()) RefuseWorkingTree(commit);
  CheckOut(commit);
}

Revision::~Revision() {
  std::error_code ignored;
  fs::remove_all(tree_, ignored);
}

std::string Revision::Git(const std::vector<std::string>& arguments, std::string_view trouble) const {
  Command command = GitIn(top_).Add(arguments);
  // A private index gives the tree as committed, which `git archive` would filter.
  if (!tree_.empty()) command.environment["GIT_INDEX_FILE"] = scratch_.path() / "index";
  const Termination ending = RunCaptured(command);
  if (!ending.ok()) throw UserError(fmt::format("--base {}: {}\n{}", name_, trouble, Trimmed(ending.output)));
  return std::string(Trimmed(ending.output));
}

// For a revision whose files are all as in the working tree.
void Revision::RefuseWorkingTree(const std::string& commit) const {
  const bool is_head = Git({"rev-parse", "HEAD"}, "git finds no HEAD") == commit;
  if (is_head && Git({"ls-files", "--others", "--exclude-standard"}, "git cannot list new files").empty()) {
    throw UserError(
        fmt::format("--base {} is the working tree itself, and comparing that with itself would prove "
                    "nothing. Name the commit "
                    "that the change starts from, such as HEAD~1 or origin/main",
                    name_));
  }
  fmt::print(stderr, "pemsim: note: every file that git tracks is the same at {} as in the working tree\n",
             name_);
}

// Commands that run at the same time each take a folder of their own.
void Revision::CheckOut(const std::string& commit) {
  const fs::path parent = fs::canonical(CacheFolder().value_or(scratch_.path()));
  for (int slot = 0; tree_.empty(); ++slot) {
    const std::string folder = parent / fmt::format("base-{}-{}", Fingerprint(top_.native()), slot);
    lock_ = Descriptor(open((folder + ".lock").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (lock_.is_open() && flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) {
      tree_ = folder;
    } else if (errno != EWOULDBLOCK) {
      tree_ = fs::canonical(scratch_.path()) / "base";
    }
  }
  fs::remove_all(tree_);
  fs::create_directory(tree_);
  Git({"read-tree", commit}, "git cannot check it out");
  Git({"checkout-index", "--all", "--prefix=" + tree_.string() + "/"}, "git cannot check it out");
}

fs::path Revision::InCheckout(const fs::path& path) const {
  return IsWithin(path.native(), tree_) ? path : Moved(path, top_, tree_);
}

fs::path Revision::InWorkingTree(const fs::path& path) const { return Moved(path, tree_, top_); }

bool Revision::Differs(const fs::path& file) const {
  for (fs::path inner = file.lexically_relative(top_); !inner.empty(); inner = inner.parent_path()) {
    if (changed_.contains(inner)) return true;
  }
  return false;
}

bool Revision::IsUntracked(const fs::path& path) const {
  const fs::path inner = path.lexically_relative(top_);
  const auto is_below = [&](const fs::path& changed) { return IsWithin(changed.native(), inner); };
  if (std::ranges::any_of(changed_, is_below)) return false;
  const auto tracks = [&](const fs::path& folder) {
    return RunCaptured(GitIn(folder).Add({"--literal-pathspecs", "ls-files", "--error-unmatch", "--", path}))
        .ok();
  };
  // The second asks a submodule.
  return !tracks(top_) && !tracks(path.parent_path());
}

}  // namespace pemsim
