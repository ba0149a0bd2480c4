#include "toolkit/operator/project/cmake_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <set>

#include "support/files.h"
#include "support/json_file.h"
#include "support/text.h"
#include "toolkit/cache/cache.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> PresetDefinitions(const fs::path& project) {
  if (!fs::exists(project / "CMakePresets.json")) return {};
  std::error_code error;
  const boost::json::value presets = ReadJsonFile(project / "CMakePresets.json");
  const boost::json::value* cache = presets.find_pointer("/configurePresets/0/cacheVariables", error);
  if (cache == nullptr || !cache->is_object()) return {};
  std::vector<std::string> definitions;
  for (const auto& [name, setting] : cache->get_object()) {
    const boost::json::value* value = setting.is_object() ? setting.find_pointer("/value", error) : &setting;
    if (value != nullptr && value->is_string())
      definitions.push_back(fmt::format("-D{}:STRING={}", std::string(name), value->get_string().c_str()));
  }
  return definitions;
}

class Tracer {
 public:
  Tracer(const Installation& installation, const fs::path& project)
      : script_(installation.root / "cmake/TraceProject.cmake"), project_(project) {}

  void Run(const fs::path& folder) {
    const fs::path trace = scratch_.path() / "trace";
    Command command =
        BuildStep({"cmake", "--trace-expand", "--trace-format=json-v1", "-Wno-dev",
                   "--trace-redirect=" + trace.string(), "-DPEMSIM_PROJECT=" + project_.string(),
                   "-DPEMSIM_FOLDER=" + folder.string()});
    const Termination ending = RunCaptured(command.Add(PresetDefinitions(project_)).Add({"-P", script_}));
    if (!ending.ok()) {
      fmt::print(stderr, "pemsim: warning: options that come after this error are not seen\n{}\n",
                 Trimmed(ending.output.substr(0, ending.output.find("Call Stack"))));
    }
    const std::string lines = ReadFile(trace);
    for (const std::string_view line : Split(lines, '\n')) Add(line);
  }

  bool HasReached(const fs::path& file) const { return reached_.contains(file); }
  const std::vector<CMakeCall>& calls() const { return calls_; }

 private:
  // The first line is a version, and the last is empty.
  void Add(std::string_view line) {
    std::error_code error;
    const boost::json::value record = boost::json::parse(line, error);
    if (error || !record.as_object().contains("cmd")) return;
    const fs::path file = record.at("file").as_string().c_str();
    reached_.insert(file);
    CMakeCall call{Lowercase(record.at("cmd").as_string().c_str()), {}, file.parent_path()};
    for (const boost::json::value& argument : record.at("args").as_array()) {
      for (const std::string_view member : Split(argument.as_string(), ';')) {
        if (!member.empty()) call.arguments.emplace_back(member);
      }
    }
    calls_.push_back(std::move(call));
  }

  fs::path script_;
  fs::path project_;
  TemporaryDirectory scratch_;
  std::set<fs::path> reached_;
  std::vector<CMakeCall> calls_;
};

}  // namespace

std::vector<CMakeCall> TraceCMake(const Installation& installation, const fs::path& project,
                                  const std::vector<fs::path>& files) {
  Tracer tracer(installation, project);
  tracer.Run(project);
  for (const fs::path& file : files) {
    if (file.filename() == "CMakeLists.txt" && file.parent_path() != project && !tracer.HasReached(file))
      tracer.Run(file.parent_path());
  }
  return tracer.calls();
}

}  // namespace pemsim
