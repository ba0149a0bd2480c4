#include "experiments/declared_metrics.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "profiler/plugins/plugin.h"
#include "support/archive.h"
#include "support/files.h"
#include "support/text.h"

namespace pemsim {
namespace {

struct Answer {
  std::vector<CustomMetric> metrics;
  std::string error;
};

[[noreturn]] void AnswerAndExit(const RunSettings& settings, const std::filesystem::path& file) noexcept {
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  Answer answer;
  try {
    for (const Plugin& plugin : LoadPlugins(settings.plugins, settings.chip))
      std::ranges::copy(plugin.metrics(), std::back_inserter(answer.metrics));
  } catch (const std::exception& error) {
    answer.error = error.what();
  }
  std::string bytes;
  Pack(answer, bytes);
  ReplaceFile(file, bytes);
  _exit(EXIT_SUCCESS);
}

}  // namespace

// They are loaded in a child, so that what they print, at first or at exit, comes from the program alone.
std::vector<CustomMetric> DeclaredMetrics(const RunSettings& settings) {
  if (settings.plugins.empty()) return {};
  const TemporaryDirectory folder;
  const std::filesystem::path file = folder.path() / "answer";
  const pid_t child = fork();
  if (child == 0) AnswerAndExit(settings, file);
  if (child < 0 || waitpid(child, nullptr, 0) < 0 || !std::filesystem::exists(file))
    throw UserError(fmt::format("loading the plug-in {} ended the process", Join(settings.plugins, " or ")));
  const std::string bytes = ReadFile(file);
  std::string_view rest = bytes;
  Answer answer;
  Unpack(rest, answer);
  if (!answer.error.empty()) throw UserError(answer.error);
  return answer.metrics;
}

}  // namespace pemsim
