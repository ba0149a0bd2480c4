#include "runtime/runtime.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "config/resolve.h"
#include "profiler/checks/checker.h"
#include "profiler/collect/session.h"
#include "profiler/report/report_builder.h"
#include "profiler/views/findings.h"
#include "runtime/host_limits.h"
#include "runtime/tape_recorder.h"
#include "sim/text.h"

namespace pemsim {
namespace {

std::mutex runtime_mutex;

// Never destroyed: calls may come from the destructors of the user's own globals.
std::string& ErrorMessage() {
  thread_local auto& message = *new std::string;
  return message;
}

// Skips exit handlers, which would call back into a runtime that is in the middle of a launch.
[[noreturn]] void EndProcess(ExitStatus status) {
  std::cout.flush();
  std::fflush(nullptr);
  _exit(static_cast<int>(status));
}

// A program that runs by itself has had an error reported, and was left to finish.
bool owes_fault_status = false;

// It runs after the program's own exit handlers and destructors.
[[gnu::destructor]] void EndWithFaultStatus() {
  if (owes_fault_status) EndProcess(ExitStatus::kKernelFault);
}

CheckLevel CheckLevelFromEnvironment() {
  const std::string name = Environment("PEMSIM_CHECK").value_or("core");
  if (const auto level = FromName<CheckLevel>(kCheckLevelNames, Lowercase(name))) return *level;
  throw UserError(fmt::format("PEMSIM_CHECK is {}, but must be off, core or all", name));
}

// The library lies in lib64/ of the installed tree.
std::filesystem::path InstalledTree() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&InstalledTree), &info);
  std::error_code ignored;
  return std::filesystem::weakly_canonical(info.dli_fname, ignored).parent_path().parent_path();
}

RunSettings SettingsFromEnvironment() {
  const Config config = ResolveConfig(InstalledTree(), {});
  for (const std::string& notice : config.notices()) fmt::print(stderr, "pemsim: note: {}\n", notice);
  return {.chip = config.Validated(), .check = CheckLevelFromEnvironment()};
}

}  // namespace

Runtime::Runtime(std::optional<std::filesystem::path> run_folder, const RunSettings& settings)
    : run_folder_(std::move(run_folder)), settings_(settings), device_(settings.chip) {
  if (run_folder_)
    session_ =
        std::make_shared<ProfileSession>(SpoolIn(*run_folder_), settings.profile, PeaksOf(settings.chip));
  if (run_folder_ && settings.records_tape) tape_ = std::make_shared<TapeRecorder>(*run_folder_);
}

Runtime& Runtime::Instance() {
  static Runtime& instance = []() -> Runtime& {
    const std::optional<std::filesystem::path> folder = Environment(kRunFolderVariable);
    Runtime& runtime = *new Runtime(folder, folder ? ReadRunSettings(*folder) : SettingsFromEnvironment());
    std::atexit([] { Call("exit", &Runtime::Drain); });
    // A child must not run its parent's queued work again.
    pthread_atfork([] { runtime_mutex.lock(); }, [] { runtime_mutex.unlock(); },
                   [] {
                     Instance().queue_.clear();
                     owes_fault_status = false;
                     runtime_mutex.unlock();
                   });
    return runtime;
  }();
  return instance;
}

aclError Runtime::Call(const char* function, const std::function<void(Runtime&)>& body) {
  const std::lock_guard lock(runtime_mutex);
  try {
    Runtime& runtime = Instance();
    const ProfileSession::Call logged(runtime.session_.get(), function);
    body(runtime);
    return ACL_SUCCESS;
  } catch (const AclFailure& failure) {
    ErrorMessage() = fmt::format("{}: {}", function, failure.what());
    fmt::print(stderr, "pemsim: {} (error {})\n", ErrorMessage(), failure.code());
    return LastError() = failure.code();
  } catch (const UserError& error) {
    fmt::print(stderr, "pemsim: error: {}\n", error.what());
    EndProcess(ExitStatus::kBadUsage);
  } catch (const std::exception& error) {
    fmt::print(stderr, "pemsim: internal error in {}: {}\n", function, error.what());
    EndProcess(ExitStatus::kProgramFailed);
  }
}

const char* Runtime::TakeErrorMessage() {
  thread_local auto& taken = *new std::string;
  taken = std::exchange(ErrorMessage(), "");
  return taken.empty() ? nullptr : taken.c_str();
}

aclError& Runtime::LastError() {
  thread_local aclError error = ACL_SUCCESS;
  return error;
}

void Runtime::CheckStream(aclrtStream stream) const {
  if (stream != nullptr) streams.Get(stream);
}

std::shared_ptr<Runtime::Graph> Runtime::CaptureOf(aclrtStream stream) const {
  const std::shared_ptr<Graph> graph = stream == nullptr ? nullptr : streams.Get(stream)->capture.lock();
  return graph && graph->capturing_stream != nullptr ? graph : nullptr;
}

void Runtime::Submit(aclrtStream stream, const Task& task) const {
  if (const auto graph = CaptureOf(stream)) {
    graph->tasks.push_back(task);
  } else {
    task.enqueue();
  }
}

void Runtime::Drain() {
  for (; !queue_.empty(); queue_.pop_front()) queue_.front()();
}

void Runtime::Synchronize() {
  Drain();
  if (const auto failure = std::exchange(failed_assertion_, std::nullopt))
    throw AclFailure(ACL_ERROR_RT_AICORE_EXCEPTION, *failure);
}

void Runtime::EnqueueLaunch(const void* bundle, const char* symbol, int64_t blocks, std::string arguments) {
  if (blocks < 1 || blocks > kMaxBlocks) {
    RefuseLaunch(fmt::format("{} is launched with {} blocks; the number must be from 1 to {}",
                             DisplayName(symbol), Grouped(blocks), Grouped(kMaxBlocks)));
  }
  const std::string_view bytes = BundleBytes(bundle);
  auto loaded = modules_.find(BundleFingerprint(bytes));
  if (loaded == modules_.end())
    loaded = modules_.emplace(BundleFingerprint(bytes), LoadedModule{std::string(bytes)}).first;
  Module& module = loaded->second.module;
  LaunchRequest request{&module,
                        &module.Kernel(symbol),
                        blocks,
                        std::move(arguments),
                        settings_.max_cycles,
                        settings_.computes_values};
  static const int64_t threads = ValueThreads();
  request.threads = threads;
  request.counts_by_core = settings_.profile.detail == Detail::kCores;
  Enqueue(
      [this, loaded, request = std::move(request), submitted = session_ ? session_->host().now() : Cycles()] {
        RunLaunch(loaded->second, request, submitted);
      });
}

void Runtime::RefuseLaunch(const std::string& why) {
  Drain();
  Publish({.findings = {{FindingKind::kUnsupported, Severity::kError, why}}}, nullptr);
  EndProcess(ExitStatus::kKernelFault);
}

void Runtime::RunLaunch(LoadedModule& loaded, const LaunchRequest& request, Cycles submitted) {
  if (settings_.empty_caches) device_.EmptyL2();
  Checker checker(settings_.check, written, std::string(BundleFingerprint(loaded.bytes)));
  const auto run = [&](Probes probes) {
    if (settings_.check != CheckLevel::kOff) probes.Add(checker);
    if (tape_) tape_->Attach(probes);
    return device_.Run(request, probes);
  };
  const auto find = [this](Address address) {
    const Allocation* found = device_.memory().Find(address);
    return found != nullptr ? std::optional(std::pair(found->base, found->size)) : std::nullopt;
  };
  LaunchRecord record{std::string(BundleFingerprint(loaded.bytes)), request.kernel->symbol, request.blocks};
  const LaunchResult result =
      session_ ? session_->Profile({record.symbol, request.arguments, submitted, find}, run, record)
               : run({});
  clock_ += result.cycles;
  if (tape_) tape_->Finish(request, loaded.bytes, device_.memory(), result);
  std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
  if (!session_ && result.findings.empty()) return;
  AddResult(result, record);
  Publish(record, &loaded, checker.earlier_findings());
  if (session_) session_->EndIfOver();
}

void Runtime::NoteFetch(const ByteRange& range) {
  for (const std::shared_ptr<const SuspectStore>& store : written.Fetch(range)) {
    LaunchRecord record{.module = store->module, .findings = {store->finding}, .profiled = false};
    for (const auto& [site, origin] : store->origins) record.sites.push_back({site, origin});
    Publish(record, &modules_.at(store->module));
  }
}

void Runtime::NoteSectionRead(const std::string& section) {
  if (tape_) tape_->NoteSectionRead(section);
}

void Runtime::Warn(FindingKind kind, const std::string& message) {
  Publish({.findings = {{kind, Severity::kWarning, message}}}, nullptr);
}

void Runtime::Publish(const LaunchRecord& record, LoadedModule* loaded, size_t faults) {
  if (run_folder_) {
    if (loaded != nullptr && !std::exchange(loaded->spooled, true)) {
      SpoolBundle(SpoolIn(*run_folder_), loaded->bytes);
      NoteLoadedFiles(*run_folder_);
    }
    SpoolLaunch(SpoolIn(*run_folder_), record);
  } else {
    ReportBuilder builder(device_.chip());
    if (loaded != nullptr) builder.AddBundle(loaded->bytes);
    builder.AddLaunch(record);
    const std::string text = FormatFindings(builder.report(), Terminal::Of(STDERR_FILENO));
    std::fflush(stdout);
    if (printed_findings_.insert(text).second) fmt::print(stderr, "{}", text);
  }
  for (const Finding& finding : record.findings) {
    if (finding.kind == FindingKind::kAssertion) {
      failed_assertion_ = finding.message;
    } else if (finding.severity == Severity::kError) {
      if (std::cmp_less(&finding - record.findings.data(), faults))
        EndProcess(StatusOf(finding.kind, finding.severity));
      owes_fault_status = !run_folder_;
    }
  }
}

}  // namespace pemsim
