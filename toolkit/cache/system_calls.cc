#include "toolkit/cache/system_calls.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstring>

namespace pemsim {
namespace {

#ifdef __x86_64__
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

// The tables below were made from the calls up to this one. Nothing is known of later ones.
constexpr uint32_t kLastKnownCall = 450;

constexpr int kNone = -1;

// One path among a call's arguments. The numbers are places among those.
struct PathCall {
  long number;
  Use use;
  int folder;         // The descriptor that a relative path starts from; without it, the working folder.
  int path;           // Without it, the call is about `folder` itself.
  int flags = kNone;  // As for open.
};

using enum Use;
constexpr PathCall kPathCalls[] = {
    {SYS_openat, kRead, 0, 1, 2},      {SYS_newfstatat, kLookup, 0, 1},    {SYS_statx, kLookup, 0, 1},
    {SYS_openat2, kRead, 0, 1},        {SYS_faccessat, kLookup, 0, 1},     {SYS_faccessat2, kLookup, 0, 1},
    {SYS_readlinkat, kLookup, 0, 1},   {SYS_chdir, kLookup, kNone, 0},     {SYS_statfs, kLookup, kNone, 0},
    {SYS_getxattr, kLookup, kNone, 0}, {SYS_lgetxattr, kLookup, kNone, 0}, {SYS_execve, kRead, kNone, 0},
    {SYS_execveat, kRead, 0, 1},       {SYS_getdents64, kList, 0, kNone},  {SYS_mkdirat, kWrite, 0, 1},
    {SYS_mknodat, kWrite, 0, 1},       {SYS_unlinkat, kWrite, 0, 1},       {SYS_symlinkat, kWrite, 1, 2},
    {SYS_linkat, kRead, 0, 1},         {SYS_linkat, kWrite, 2, 3},         {SYS_renameat, kWrite, 0, 1},
    {SYS_renameat, kWrite, 2, 3},      {SYS_renameat2, kWrite, 0, 1},      {SYS_renameat2, kWrite, 2, 3},
    {SYS_truncate, kWrite, kNone, 0},  {SYS_fchmodat, kWrite, 0, 1},       {SYS_fchownat, kWrite, 0, 1},
    {SYS_utimensat, kWrite, 0, 1},
#ifdef __x86_64__
    {SYS_open, kRead, kNone, 0, 1},    {SYS_stat, kLookup, kNone, 0},      {SYS_lstat, kLookup, kNone, 0},
    {SYS_access, kLookup, kNone, 0},   {SYS_readlink, kLookup, kNone, 0},  {SYS_getdents, kList, 0, kNone},
    {SYS_creat, kWrite, kNone, 0},     {SYS_mkdir, kWrite, kNone, 0},      {SYS_mknod, kWrite, kNone, 0},
    {SYS_rmdir, kWrite, kNone, 0},     {SYS_unlink, kWrite, kNone, 0},     {SYS_symlink, kWrite, kNone, 1},
    {SYS_link, kRead, kNone, 0},       {SYS_link, kWrite, kNone, 1},       {SYS_rename, kWrite, kNone, 0},
    {SYS_rename, kWrite, kNone, 1},    {SYS_chmod, kWrite, kNone, 0},      {SYS_chown, kWrite, kNone, 0},
    {SYS_lchown, kWrite, kNone, 0},    {SYS_utime, kWrite, kNone, 0},      {SYS_utimes, kWrite, kNone, 0},
    {SYS_futimesat, kWrite, 0, 1},
#endif
};

// They reach other processes, get at files without a path, or change what a path means.
constexpr long kOtherCalls[] = {
    SYS_socket,     SYS_connect, SYS_shmget, SYS_msgget,     SYS_mq_open,           SYS_chroot,
    SYS_pivot_root, SYS_mount,   SYS_setns,  SYS_move_mount, SYS_open_by_handle_at, SYS_io_uring_setup};

std::vector<sock_filter> Filter() {
  constexpr sock_filter kReport = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  std::vector<sock_filter> filter = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kArchitecture, 1, 0),
                                     kReport,
                                     BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, kLastKnownCall, 0, 1),
                                     kReport};
  const auto report = [&](long number) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<uint32_t>(number), 0, 1));
    filter.push_back(kReport);
  };
  for (const PathCall& call : kPathCalls) report(call.number);
  for (const long number : kOtherCalls) report(number);
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  return filter;
}

// Up to `size` bytes of the caller's memory: fewer if that ends before. Empty if it may not be read.
std::optional<std::string> ReadMemory(const seccomp_notif& call, uint64_t address, size_t size) {
  std::string bytes(size, '\0');
  const iovec local{bytes.data(), size};
  const iovec remote{reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  const ssize_t count = process_vm_readv(static_cast<pid_t>(call.pid), &local, 1, &remote, 1, 0);
  if (count < 0 && errno != EFAULT && errno != ESRCH) return std::nullopt;
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

std::optional<std::string> ReadPath(const seccomp_notif& call, uint64_t address) {
  constexpr size_t kUsualLength = 256;
  std::optional<std::string> path = ReadMemory(call, address, kUsualLength);
  if (path && path->find('\0') == std::string::npos) path = ReadMemory(call, address, PATH_MAX);
  if (path) path->resize(std::strlen(path->c_str()));
  return path;
}

std::string Absolute(const seccomp_notif& call, int folder, const std::string& path) {
  if (path.starts_with('/')) return path;
  if (folder == AT_FDCWD) return fmt::format("/proc/{}/cwd/{}", call.pid, path);
  return fmt::format("/proc/{}/fd/{}/{}", call.pid, folder, path);
}

// The C library tries a local socket, that of nscd, for every user's name. Usually there is none.
std::optional<std::vector<PathArgument>> PathsInConnect(const seccomp_notif& call) {
  const size_t size = std::min<size_t>(call.data.args[2], sizeof(sockaddr_un));
  const std::string bytes = ReadMemory(call, call.data.args[1], size).value_or("");
  sockaddr_un address{};
  std::memcpy(&address, bytes.data(), bytes.size());
  const std::string path(address.sun_path, strnlen(address.sun_path, sizeof address.sun_path));
  if (address.sun_family != AF_UNIX || path.empty()) return std::nullopt;
  return {{{Absolute(call, AT_FDCWD, path), kRead}}};
}

}  // namespace

Descriptor InterceptFileCalls() {
  std::vector<sock_filter> filter = Filter();
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  const auto install = [&](unsigned long flags) {
    flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
  };
  // Linux 5.19 and later keep signals from interrupting a call that is being answered.
  unsigned long flags = SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
  int listener = install(flags);
  if (listener < 0 && errno == EINVAL) listener = install(flags = 0);
  if (listener < 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    listener = install(flags);
  // SECCOMP_IOCTL_NOTIF_SET_FLAGS, of Linux 6.6: caller and listener take turns on one processor.
  constexpr unsigned long kWakeUpSynchronously = 1;
  ioctl(listener, SECCOMP_IOW(4, __u64), kWakeUpSynchronously);
  return Descriptor(listener);
}

std::optional<std::vector<PathArgument>> PathsIn(const seccomp_notif& call) {
  const long number = call.data.nr;
  const auto& arguments = call.data.args;
  if (call.data.arch != kArchitecture) return std::nullopt;
  if (number == SYS_socket && arguments[0] == AF_UNIX) return std::vector<PathArgument>();
  if (number == SYS_connect) return PathsInConnect(call);
  if (std::ranges::count(kPathCalls, number, &PathCall::number) == 0) return std::nullopt;
  std::vector<PathArgument> paths;
  for (const PathCall& known : kPathCalls) {
    if (known.number != number) continue;
    const std::optional<std::string> path = known.path == kNone ? "." : ReadPath(call, arguments[known.path]);
    if (!path) return std::nullopt;
    // The call is about a descriptor, whose opening has been seen.
    if (path->empty()) continue;
    const int folder = known.folder == kNone ? AT_FDCWD : static_cast<int>(arguments[known.folder]);
    const bool writes = known.flags != kNone && (arguments[known.flags] & (O_WRONLY | O_RDWR | O_TRUNC)) != 0;
    paths.push_back({Absolute(call, folder, *path), writes ? kWrite : known.use,
                     number == SYS_execve || number == SYS_execveat});
  }
  return paths;
}

}  // namespace pemsim
