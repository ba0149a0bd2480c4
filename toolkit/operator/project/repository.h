// The files round an operator. Large libraries keep shared headers and sources far from each operator's
// folder, and say where only in build scripts of their own, so these are found by name.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "toolkit/operator/kernel/source.h"

namespace pemsim {

// Leaves out hidden folders, build outputs, tests, examples, plug-ins and other chips' code. Sorted.
std::vector<std::filesystem::path> FilesUnder(const std::filesystem::path& folder);
bool HasComponent(const std::filesystem::path& path, std::string_view name);

class Repository {
 public:
  explicit Repository(std::filesystem::path project) : project_(std::move(project)) {}

  // The outermost folder with a CMakeLists.txt, within the git repository if there is one.
  std::filesystem::path Root() const;

  // The file that a relative path most likely means: one that ends so, or failing that lies in folders of the
  // same names. Shared folders beat other operators', and near ones far ones.
  std::optional<std::filesystem::path> Find(const std::filesystem::path& name, bool for_kernel);

  // The sources and headers in the op_host folders of the repository's other operators.
  std::vector<std::filesystem::path> OtherHostFiles();

 private:
  void List();

  std::filesystem::path project_;
  std::optional<std::multimap<std::string, std::filesystem::path>> by_name_;
};

// The headers that some sources may include, whatever their #if lines decide.
class IncludeScan {
 public:
  IncludeScan(Repository& repository, std::filesystem::path toolkit,
              std::vector<std::filesystem::path> folders, bool for_kernel)
      : repository_(repository),
        toolkit_(std::move(toolkit)),
        folders_(std::move(folders)),
        for_kernel_(for_kernel) {}

  void Add(const std::filesystem::path& source);

  const std::map<std::string, std::string>& texts() const { return texts_; }
  const std::set<std::string>& included() const { return included_; }
  // For each header that does not lie beside the file that includes it.
  std::vector<HeaderAlias> Aliases() const;

 private:
  std::optional<std::filesystem::path> Resolve(const std::string& name);

  Repository& repository_;
  std::filesystem::path toolkit_;
  std::vector<std::filesystem::path> folders_;
  bool for_kernel_;
  std::map<std::string, std::optional<std::filesystem::path>> resolved_;
  std::vector<HeaderAlias> stand_ins_;
  std::map<std::string, std::string> texts_;
  std::set<std::string> included_;
};

}  // namespace pemsim
