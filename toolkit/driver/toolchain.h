// The clang and lld command lines behind each step of a build.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sim/names.h"
#include "support/files.h"
#include "toolkit/cache/cache.h"
#include "toolkit/driver/device_unit.h"
#include "toolkit/driver/installation.h"
#include "toolkit/driver/launch_syntax.h"
#include "toolkit/driver/options.h"
#include "toolkit/process/process.h"

namespace pemsim {

// The host pass has no core kind.
using Pass = std::optional<CoreKind>;

// Steps may run on several threads at once. A step that fails throws UserError with the tool's diagnostics.
// Those that return a path have written a new file in a temporary folder.
class Toolchain {
 public:
  using Path = std::filesystem::path;

  Toolchain(Installation installation, CompileOptions options);

  const CompileOptions& options() const { return options_; }

  // Searched for headers, after the folders that the options name. It is deep, since a name may start with
  // ../.
  Path GeneratedHeaders() const { return folder_.path() / "1/2/3/4/5/include"; }
  bool IsGenerated(const std::string& file) const { return file.starts_with(folder_.path().native() + "/"); }

  std::string Preprocess(const std::string& source, Pass pass,
                         const std::vector<std::string>& more_flags = {}) const;
  // Ordinary C or C++.
  Path CompilePlain(const std::string& source) const;
  Rewritten Rewrite(std::string preprocessed) const;
  // A survey reports no error, and leaves that to the others. This one takes preprocessed text.
  SourceSurvey Survey(const std::string& text, Pass pass) const;
  // Faster, but it may miss structs and constants.
  SourceSurvey SurveyKernels(const Rewritten& source, Pass pass) const;
  Path CompileHost(const Rewritten& source, const std::string& bundle_symbol) const;
  Bitcode CompileDevice(const Rewritten& source, CoreKind kind, const KernelConvention& convention) const;

  // Optimises and links device bitcode, taking from `libraries` only if it must. Returns the ELF file's
  // bytes.
  std::string LinkDevice(const Bitcode& bitcode, const std::vector<const Bitcode*>& libraries, CoreKind kind,
                         const std::string& optimization) const;
  // A host object in which `symbol` names `bytes`.
  Path Embed(const std::string& symbol, const std::string& bytes) const;
  // A host object that carries `bytes` as far as the final link, which drops them.
  Path Carry(const std::string& bytes) const;
  // Makes the output that the options ask for.
  void LinkHost(const std::vector<Path>& objects) const;

  // Where the toolkit's, the system's and the named libraries' headers lie.
  std::vector<std::string> LibraryFolders() const;

 private:
  Command Frontend(Pass pass) const;
  Command WithHeaders(Command command, const std::string& source) const;
  Command AscendFrontend(Pass pass) const;
  Command WithPlugin(std::string_view rewritten, Pass pass, const FrontendRequest& request) const;
  void RunPlugin(const Rewritten& source, Pass pass, const FrontendRequest& request) const;
  std::optional<Path> Precompiled(const Preamble& preamble, Pass pass,
                                  const KernelConvention& convention) const;
  bool RunAfterPreamble(const Rewritten& source, Pass pass, const FrontendRequest& request) const;
  Path Assemble(const std::string& directives, const std::string& bytes) const;
  Path NewFile(std::string_view suffix) const;
  Path NewFileWith(std::string_view suffix, std::string_view contents) const;

  Installation installation_;
  CompileOptions options_;
  TemporaryDirectory folder_;

  // A build asks the cache once for each preamble, however many of its steps use that.
  struct Asked {
    std::once_flag once;
    std::optional<Path> file;
  };
  mutable std::mutex asked_mutex_;
  mutable std::map<std::string, Asked> asked_;
};

}  // namespace pemsim
