#include "tests/support/workspace.h"

namespace pemsim {

std::filesystem::path Workspace::Home() {
  return std::filesystem::canonical("home/bin/pemsim").parent_path().parent_path();
}

std::string Workspace::Data(const std::string& path) { return std::filesystem::canonical(path); }

std::string Workspace::Write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories(std::filesystem::path(Path(name)).parent_path());
  ReplaceFile(Path(name), text);
  return Path(name);
}

Termination Workspace::Run(const std::vector<std::string>& command,
                           const std::map<std::string, std::string>& environment) const {
  Command full{{"env", "--chdir", folder_.path(), "PWD=" + folder_.path().string()}, environment};
  full.environment["XDG_CACHE_HOME"] = Path("cache");
  return RunCaptured(full.Add(command));
}

Termination Workspace::Pemsim(const std::vector<std::string>& arguments,
                              const std::map<std::string, std::string>& environment) const {
  return Run(Command{{Home() / "bin/pemsim"}}.Add(arguments).arguments, environment);
}

std::string Workspace::Expect(int status, const std::vector<std::string>& arguments) const {
  const Termination termination = Pemsim(arguments);
  REQUIRE_MESSAGE((termination.signal == 0 && termination.exit_code == status),
                  "status " << termination.exit_code << "\n"
                            << termination.output);
  return termination.output;
}

void Workspace::Build(const std::string& source, const std::string& program,
                      std::vector<std::string> options) const {
  const std::string root = std::filesystem::path(Data("examples/example.h")).parent_path() / "..";
  options.insert(options.begin(), {"cc", "-g", "-I" + root, Data(source), "-o", program});
  Expect(0, options);
}

}  // namespace pemsim
