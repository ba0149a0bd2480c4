// Another revision of the git repository that a suite lies in. The repository is only read.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "support/descriptor.h"
#include "support/files.h"

namespace pemsim {

// Empty if `folder` is in no repository.
std::string HeadCommit(const std::filesystem::path& folder);

// A fresh checkout, which is removed with this object. Its path is the same each time, so that cached results
// serve while its files are the same.
class Revision {
 public:
  // `folder` lies in the working tree. Throws UserError, also if the revision is that very tree.
  Revision(const std::filesystem::path& folder, std::string name);
  Revision(const Revision&) = delete;
  Revision& operator=(const Revision&) = delete;
  ~Revision();

  const std::filesystem::path& tree() const { return tree_; }
  const std::filesystem::path& working_tree() const { return top_; }

  // The same place in the other tree. A path outside the first stays as it is.
  std::filesystem::path InCheckout(const std::filesystem::path& path) const;
  std::filesystem::path InWorkingTree(const std::filesystem::path& path) const;

  // Whether git says that this file of the working tree, or its submodule, is otherwise in the revision.
  bool Differs(const std::filesystem::path& file) const;
  // Whether this path of the working tree is in neither revision, as build outputs and large inputs are.
  bool IsUntracked(const std::filesystem::path& path) const;

 private:
  std::string Git(const std::vector<std::string>& arguments, std::string_view trouble) const;
  void RefuseWorkingTree(const std::string& commit) const;
  void CheckOut(const std::string& commit);

  std::string name_;
  std::filesystem::path top_;
  std::filesystem::path tree_;
  std::set<std::filesystem::path> changed_;  // From the top.
  TemporaryDirectory scratch_;
  Descriptor lock_;
};

}  // namespace pemsim
