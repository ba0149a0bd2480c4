#include "toolkit/process/descendants.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <thread>

namespace pemsim {
namespace {

using std::chrono_literals::operator""ms;

constexpr auto kBetweenLooks = 10ms;

// Empty if it has ended. proc(5) gives the format.
std::optional<LiveProcess> ReadStatus(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  const size_t open = line.find('(');
  const size_t close = line.rfind(')');
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  LiveProcess process{.id = std::stoi(line), .name = line.substr(open + 1, close - open - 1)};
  char state = 0;
  std::istringstream(line.substr(close + 1)) >> state >> process.parent >> process.group >> process.session;
  if (state == 'Z' || state == 'X') return std::nullopt;
  return process;
}

bool HasLoadedSimulator(const LiveProcess& process) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process.id));
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/libascendcl.so") != std::string::npos) return true;
  }
  return false;
}

}  // namespace

std::vector<LiveProcess> Descendants(const ProcessFilter& filter) {
  std::map<pid_t, std::vector<LiveProcess>> children;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    if (std::isdigit(static_cast<unsigned char>(entry.path().filename().native().front())) == 0) continue;
    if (const auto process = ReadStatus(entry.path())) children[process->parent].push_back(*process);
  }
  std::vector<LiveProcess> found = std::move(children[getpid()]);
  for (size_t i = 0; i < found.size(); ++i) {
    const std::vector<LiveProcess> next = std::move(children[found[i].id]);
    found.insert(found.end(), next.begin(), next.end());
  }
  if (filter) std::erase_if(found, std::not_fn(filter));
  return found;
}

void EndDescendants(const ProcessFilter& filter, const std::function<bool()>& is_patient) {
  while (!Descendants(filter).empty() && is_patient()) std::this_thread::sleep_for(kBetweenLooks);
  // One may fork as it is killed. One that runs as another user cannot be killed at all.
  const Countdown limit(1000ms);
  for (auto left = Descendants(filter); !left.empty() && !limit.expired(); left = Descendants(filter)) {
    for (const LiveProcess& process : left) kill(process.id, SIGKILL);
    std::this_thread::sleep_for(1ms);
  }
}

void TerminateDescendants(const ProcessFilter& filter) {
  const std::vector<LiveProcess> processes = Descendants(filter);
  if (processes.empty()) return;
  for (const LiveProcess& process : processes) kill(process.id, SIGTERM);
  const Countdown grace(300ms);
  EndDescendants(filter, [&] { return !grace.expired(); });
}

std::vector<std::string> AwaitBackground(const ProcessFilter& filter,
                                         const std::function<bool()>& is_patient) {
  const auto is_daemon = [session = getsid(0)](const LiveProcess& process) {
    return process.session != session;
  };
  const Countdown grace(3000ms);
  const auto is_awaited = [&](const LiveProcess& process) {
    return (!grace.expired() && !is_daemon(process)) || HasLoadedSimulator(process);
  };
  while (std::ranges::any_of(Descendants(filter), is_awaited) && is_patient())
    std::this_thread::sleep_for(2 * kBetweenLooks);
  std::vector<std::string> names;
  for (const LiveProcess& process : Descendants(filter)) {
    if (!is_daemon(process)) names.push_back(process.name);
  }
  return names;
}

}  // namespace pemsim
