#include "toolkit/cache/file_watch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <future>
#include <set>
#include <sstream>

#include "support/archive.h"
#include "support/text.h"
#include "toolkit/cache/system_calls.h"
#include "toolkit/process/descendants.h"

namespace pemsim {
namespace {

// Linux allows a thread only one listener. So an inner watch opens this path, and the outer watch answers the
// call with a log of all that it sees from then on.
constexpr const char* kLogPath = "/proc/pemsim-watch-log";

struct LogEntry {
  std::string path;  // Empty for something that is no file.
  FileUse use;
};

void Add(Observation& observation, const LogEntry& entry) {
  if (entry.path.empty()) {
    observation.is_complete = false;
    return;
  }
  Use& use = observation.files.try_emplace(entry.path, entry.use).first->second.use;
  use = std::max(use, entry.use.use);
}

// They describe the host and its processes.
bool IsVirtual(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/sys/") || path.starts_with("/dev/pts/");
}

// Linux opens a script's interpreter by itself, with no call to see. Empty for any other file.
std::string InterpreterOf(const std::string& program) {
  std::array<char, 256> head{};
  std::ifstream(program).read(head.data(), head.size() - 1);
  std::string interpreter;
  if (head[0] == '#' && head[1] == '!') std::istringstream(&head[2]) >> interpreter;
  return interpreter;
}

// Answers intercepted calls, and notes the paths in them before they take effect.
class Listener {
 public:
  explicit Listener(Descriptor calls) : calls_(std::move(calls)) {}

  void ServeUntilReadable(int descriptor) {
    std::array<pollfd, 2> events = {{{calls_.get(), POLLIN, 0}, {descriptor, POLLIN, 0}}};
    while (events[1].revents == 0) {
      if (poll(events.data(), events.size(), -1) > 0 && (events[0].revents & POLLIN) != 0) Serve();
    }
  }

  // Call it once the work is done. All later calls fail, so a daemon that it has started is ended.
  Observation Finish() {
    pollfd event{calls_.get(), 0, 0};
    const bool has_no_callers = poll(&event, 1, 2) > 0;
    calls_ = Descriptor();
    if (!has_no_callers)
      TerminateDescendants([&](const LiveProcess& one) { return callers_.contains(one.id); });
    return std::move(observation_);
  }

 private:
  void Serve() {
    seccomp_notif call{};
    if (ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
    // Calls are numbered in turn, so a gap is one that a signal took back.
    if (!callers_.empty() && call.id != last_call_ + 1) observation_.is_disturbed = true;
    last_call_ = call.id;
    caller_ = static_cast<pid_t>(call.pid);
    callers_.insert(caller_);

    seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    const std::optional<std::vector<PathArgument>> paths = PathsIn(call);
    if (!paths) Note({});
    for (const PathArgument& argument : paths.value_or(std::vector<PathArgument>())) {
      if (argument.path == kLogPath) {
        HandOverLog(answer);
      } else if (argument.is_executed) {
        NoteProgram(argument.path);
      } else {
        Follow(argument.path, argument.use);
      }
    }
    if (ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_SEND, &answer) != 0) observation_.is_disturbed = true;
  }

  void HandOverLog(seccomp_notif_resp& answer) {
    if (!log_.is_open()) log_ = Descriptor(memfd_create("pemsim-watch-log", MFD_CLOEXEC));
    logged_.clear();
    const seccomp_notif_addfd request{
        .id = answer.id, .srcfd = static_cast<uint32_t>(log_.get()), .newfd_flags = O_CLOEXEC};
    const int number = ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_ADDFD, &request);
    if (number >= 0) answer = {.id = answer.id, .val = number};
  }

  void Note(const LogEntry& entry) {
    Add(observation_, entry);
    if (!log_.is_open() || !logged_.emplace(entry.path, entry.use.use).second) return;
    std::string bytes;
    Pack(entry, bytes);
    std::ignore = write(log_.get(), bytes.data(), bytes.size());
  }

  void NoteProgram(std::string path) {
    constexpr int kMostInterpreters = 4;
    for (int depth = 0; depth <= kMostInterpreters && !path.empty(); ++depth) {
      const std::string program = Follow(path, Use::kRead);
      const uint64_t mode = FileStamp::Of(program).mode;
      if ((mode & (S_ISUID | S_ISGID)) != 0 && geteuid() != 0) observation_.is_disturbed = true;
      path = S_ISREG(mode) ? InterpreterOf(program) : "";
      if (!path.empty() && !path.starts_with('/')) path = fmt::format("/proc/{}/cwd/{}", caller_, path);
    }
  }

  // Resolves a path as Linux is about to, and notes each name on the way. Returns where that ended.
  std::string Follow(const std::string& path, Use use) {
    constexpr int kMostLinks = 40;
    std::vector<std::string> ahead;  // The next name is the last.
    const auto push = [&](std::string_view names) {
      const std::vector<std::string_view> parts = Split(names, '/');
      for (auto name = parts.rbegin(); name != parts.rend(); ++name) {
        if (!name->empty() && *name != ".") ahead.emplace_back(*name);
      }
    };
    push(path);
    std::string reached;
    FileStamp stamp;
    for (int links = 0; !ahead.empty() && links < kMostLinks;) {
      std::string name = std::move(ahead.back());
      ahead.pop_back();
      if (name == "..") {
        reached.resize(std::min(reached.rfind('/'), reached.size()));
        continue;
      }
      if (reached == "/proc" && (name == "self" || name == "thread-self")) name = std::to_string(caller_);
      const size_t folder_length = reached.size();
      reached += "/" + name;
      stamp = FileStamp::Of(reached);
      if (!IsVirtual(reached)) Note({reached, {stamp}});
      if (!stamp.exists()) break;
      if (!S_ISLNK(stamp.mode)) continue;
      ++links;
      std::error_code gone;
      const std::string target = std::filesystem::read_symlink(reached, gone);
      reached.resize(target.starts_with('/') ? 0 : folder_length);
      push(target);
    }
    if (reached.empty()) reached = "/";
    if (ahead.empty() && !IsVirtual(reached)) Note({reached, {FileStamp::Of(reached), use}});
    return reached;
  }

  Descriptor calls_;
  Observation observation_{.is_complete = true};
  std::set<pid_t> callers_;
  pid_t caller_ = 0;  // Of the call in hand.
  uint64_t last_call_ = 0;
  Descriptor log_;  // Not open until an inner watch asks for it.
  std::set<std::pair<std::string, Use>> logged_;
};

// glibc reads a file in /proc when it first shrinks a thread's heap. It holds a lock meanwhile, which the
// listener may need before it can answer. These are the thresholds that glibc grows to by itself, and with
// them no such heap is shrunk.
void KeepAllocatorFromOpeningFiles() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

Descriptor OuterLog() { return Descriptor(open(kLogPath, O_RDONLY | O_CLOEXEC)); }

// It may see more than the work did, since the outer watch logs all its processes.
Observation WatchWithin(const Descriptor& log, const std::function<void()>& work) {
  const auto length = [&] {
    struct stat status{};
    fstat(log.get(), &status);
    return status.st_size;
  };
  const off_t start = length();
  // Asking again makes the outer watch log each path anew, and now all of that comes after `start`.
  OuterLog();
  work();
  std::string bytes(length() - start, '\0');
  Observation observation{.is_complete =
                              pread(log.get(), bytes.data(), bytes.size(), start) == std::ssize(bytes)};
  try {
    for (std::string_view rest = bytes; !rest.empty();) {
      LogEntry entry;
      Unpack(rest, entry);
      Add(observation, entry);
    }
  } catch (const UserError&) {
    observation.is_complete = false;
  }
  return observation;
}

}  // namespace

Observation WatchFiles(const std::function<void()>& work) {
  if (const Descriptor log = OuterLog(); log.is_open()) return WatchWithin(log, work);
  KeepAllocatorFromOpeningFiles();
  const Descriptor done(eventfd(0, EFD_CLOEXEC));
  std::promise<Descriptor> calls;
  std::packaged_task<void()> task(work);
  std::thread worker([&] {
    calls.set_value(done.is_open() ? InterceptFileCalls() : Descriptor());
    task();
    eventfd_write(done.get(), 1);
  });
  std::future<void> result = task.get_future();
  Descriptor intercepted = calls.get_future().get();
  const bool is_watched = intercepted.is_open();
  Listener listener(std::move(intercepted));
  if (is_watched) listener.ServeUntilReadable(done.get());
  // Before the join, since a thread may make calls as it ends.
  Observation observation = is_watched ? listener.Finish() : Observation();
  worker.join();
  result.get();
  return observation;
}

bool IsWatched() { return OuterLog().is_open(); }

}  // namespace pemsim
