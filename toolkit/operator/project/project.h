// An operator project as it lies on disk: which file is what, and what its CMake files ask for.
#pragma once

#include "toolkit/driver/installation.h"
#include "toolkit/operator/kernel/summary.h"
#include "toolkit/operator/project/cmake_trace.h"
#include "toolkit/operator/project/repository.h"

namespace pemsim {

class Project {
 public:
  using Paths = std::vector<std::filesystem::path>;

  // `flags` are options of `pemsim cc`, and come after the project's own. Throws UserError if there is no
  // operator in the folder.
  Project(Installation installation, const std::filesystem::path& folder, std::vector<std::string> flags);

  // The names that OP_ADD is given.
  const std::vector<std::string>& operator_types() const { return operator_types_; }
  const Paths& host_sources() const { return host_sources_; }
  // Those that only infer shapes and types, which a generated call does not need.
  const Paths& inference_sources() const { return inference_sources_; }
  // Hand-written aclnn calls.
  const Paths& api_sources() const { return api_sources_; }
  Paths ApiHeaders() const;
  // Sources elsewhere in the repository that are named like a header which the host's sources include.
  Paths CompanionSources();
  // Sources of the repository's other operators that seem to define one of these functions.
  Paths SourcesDefining(const std::vector<std::string>& functions);

  std::vector<std::string> HostFlags() const;
  IncludeScan& host_includes() { return host_includes_; }

  // Empty if no source defines the kernel.
  std::optional<KernelSource> KernelOf(const OperatorSummary& op);

  std::string Vendor() const;

 private:
  Paths IncludeFolders(bool for_kernel) const;
  void AddListedSources();
  void AddSiblingTilings();
  void AddSiblingInference();

  Installation installation_;
  std::filesystem::path folder_;
  std::vector<std::string> flags_;
  Paths files_;
  std::vector<CMakeCall> cmake_calls_;
  Repository repository_;
  IncludeScan host_includes_;
  std::vector<std::string> operator_types_;
  Paths host_sources_, inference_sources_, api_sources_, kernel_sources_;
};

// The folder of the operator `type`, in the repository that holds the file `neighbour`.
std::optional<std::filesystem::path> FolderOfOperator(const std::string& type,
                                                      const std::filesystem::path& neighbour);

}  // namespace pemsim
