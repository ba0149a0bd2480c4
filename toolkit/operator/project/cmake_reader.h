// Reads a project's CMake files for their settings. Nothing is run: the vendor's build functions that they
// call do not exist here.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace pemsim {

struct CMakeCall {
  std::string name;  // In lower case.
  std::vector<std::string> arguments;
  std::filesystem::path folder;
};

// Follows set, list(APPEND) and if. Unknown variables are empty, and tests of unknown kinds are false.
class CMakeReader {
 public:
  // Starts from the cache variables in the folder's CMakePresets.json.
  explicit CMakeReader(const std::filesystem::path& project);

  void Read(const std::filesystem::path& file);

  const std::vector<CMakeCall>& calls() const { return calls_; }
  std::string Variable(const std::string& name) const;

 private:
  void Expand(const std::string& word, std::vector<std::string>& arguments) const;
  bool Holds(const std::vector<std::string>& condition) const;
  void Execute(CMakeCall call);

  std::map<std::string, std::string> variables_;
  std::vector<CMakeCall> calls_;
};

}  // namespace pemsim
