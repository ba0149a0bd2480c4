#include "toolkit/driver/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "sim/finding.h"

namespace pemsim {
namespace {

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void CannotRun(const Command& command, int error) {
  throw UserError(
      fmt::format("cannot run {}: {}", command.arguments[0], std::generic_category().message(error)));
}

// Returns the child, or a negated error number. Both its streams go to `output` unless that is negative.
pid_t Spawn(const Command& command, int output) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!command.environment.contains(text.substr(0, text.find('=')))) environment.push_back(text);
  }
  for (const auto& [name, value] : command.environment)
    environment.push_back(fmt::format("{}={}", name, value));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output >= 0) {
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  }
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr,
                                 NullTerminated(arguments).data(), NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? child : -error;
}

Termination Await(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? Termination{.signal = WTERMSIG(status)} : Termination{WEXITSTATUS(status)};
}

volatile std::sig_atomic_t foreground_child = 0;

}  // namespace

Termination RunCaptured(const Command& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) CannotRun(command, errno);
  const pid_t child = Spawn(command, ends[1]);
  close(ends[1]);
  std::string output;
  std::array<char, 65536> chunk;
  for (ssize_t size = 0;
       (size = read(ends[0], chunk.data(), chunk.size())) > 0 || (size < 0 && errno == EINTR);) {
    if (size > 0) output.append(chunk.data(), size);
  }
  close(ends[0]);
  if (child < 0) CannotRun(command, -child);
  Termination termination = Await(child);
  termination.output = std::move(output);
  return termination;
}

Termination RunInForeground(const Command& command) {
  const pid_t child = Spawn(command, -1);
  if (child < 0) CannotRun(command, -child);
  foreground_child = child;
  constexpr std::array kStops = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  std::array<sighandler_t, kStops.size()> before{};
  for (size_t i = 0; i < kStops.size(); ++i)
    before[i] = std::signal(kStops[i], [](int stop) { kill(foreground_child, stop); });
  Termination termination = Await(child);
  for (size_t i = 0; i < kStops.size(); ++i) std::signal(kStops[i], before[i]);
  return termination;
}

}  // namespace pemsim
