// A scratch folder in which a test runs commands as a user would.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/files.h"
#include "tests/support/checks.h"
#include "toolkit/process/process.h"

namespace pemsim {

class Workspace {
 public:
  // The installed tree under test.
  static std::filesystem::path Home();
  // The absolute path of a file that the suite lists as data.
  static std::string Data(const std::string& path);

  std::string Path(const std::string& name) const { return folder_.path() / name; }
  // Returns the path.
  std::string Write(const std::string& name, const std::string& text) const;
  std::string Read(const std::string& name) const { return ReadFile(Path(name)); }

  // In the folder, with a compile cache of its own.
  Termination Run(const std::vector<std::string>& command,
                  const std::map<std::string, std::string>& environment = {}) const;
  Termination Pemsim(const std::vector<std::string>& arguments,
                     const std::map<std::string, std::string>& environment = {}) const;
  // Requires that status, and returns the output.
  std::string Expect(int status, const std::vector<std::string>& arguments) const;
  // Compiles a program of the tests' data with -g. It may include examples/example.h.
  void Build(const std::string& source, const std::string& program,
             std::vector<std::string> options = {}) const;

 private:
  TemporaryDirectory folder_;
};

}  // namespace pemsim
