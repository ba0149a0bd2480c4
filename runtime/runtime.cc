#include "runtime/runtime.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <iostream>

#include "config/resolve.h"
#include "profiler/checks/checker.h"
#include "profiler/collect/data_extent.h"
#include "profiler/collect/session.h"
#include "profiler/plugins/plugin.h"
#include "profiler/report/apply_policy.h"
#include "profiler/report/report_builder.h"
#include "profiler/views/findings.h"
#include "runtime/host_limits.h"
#include "runtime/long_launch.h"
#include "runtime/tape_recorder.h"
#include "sim/text.h"

namespace pemsim {
namespace {

std::mutex runtime_mutex;
std::atomic<int64_t> callers = 0;  // Threads that hold it, want it or wait for a collective.
std::atomic<Observer*> current_observer = nullptr;
std::atomic<PemsimWriter> embedder = nullptr;
thread_local const HostCall* this_call = nullptr;

void Print(FILE* file, std::string_view text) {
  if (text.empty()) return;
  if (const PemsimWriter writer = embedder) return writer(fileno(file), text.data(), text.size());
  std::fwrite(text.data(), 1, text.size(), file);
}

std::unique_ptr<WorkQueue> NewQueue() {
  return std::make_unique<WorkQueue>(runtime_mutex, [] { return callers.load(); });
}

std::string_view TaskType(KernelType type) {
  return std::array{"KERNEL_AIVEC",   "KERNEL_AICORE",  "KERNEL_MIX_AIV",
                    "KERNEL_MIX_AIC", "KERNEL_MIX_AIC", "KERNEL_MIX_AIC"}
      .at(Index(type));
}

// Never destroyed: calls may come from the destructors of the user's own globals.
std::string& ErrorMessage() {
  thread_local auto& message = *new std::string;
  return message;
}

aclError Fail(std::string_view function, aclError code, std::string_view message) {
  ErrorMessage() = fmt::format("{}: {}", function, message);
  if (embedder == nullptr || function == "<<<>>>")
    Print(stderr, fmt::format("pemsim: {} (error {})\n", ErrorMessage(), code));
  return Runtime::LastError() = code;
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
  return {{.check = CheckLevelFromEnvironment()}, config.Validated()};
}

}  // namespace

Runtime::Run Runtime::StartRun(const std::optional<std::filesystem::path>& folder) {
  std::optional<Ledger> ledger;
  if (folder) ledger = Ledger::Open(LedgerIn(*folder));
  Run run{folder, folder ? ReadRunSettings(*folder) : SettingsFromEnvironment()};
  const RunSettings& settings = run.settings;
  run.plugins = std::make_shared<std::deque<Plugin>>(LoadPlugins(settings.plugins, settings.chip));
  if (!folder) return run;
  run.session = std::make_shared<ProfileSession>(SpoolIn(*folder), std::move(*ledger), settings.profile,
                                                 PeaksOf(settings.chip));
  if (settings.records_tape) run.tape = std::make_shared<TapeRecorder>(*folder);
  if (run.tape && !settings.plugins.empty()) run.tape->NoteObstacle("a plug-in listens");
  return run;
}

Runtime::Runtime(const std::optional<std::filesystem::path>& run_folder)
    : runs_{StartRun(run_folder)}, queue_(NewQueue()) {}

Runtime& Runtime::Instance() {
  static Runtime& instance = []() -> Runtime& {
    Runtime& runtime = *new Runtime(Environment(kRunFolderVariable));
    std::atexit([] { Call("exit", &Runtime::Finish); });
    // A child must not run its parent's queued work again, and has none of the threads that waited for it.
    pthread_atfork([] { runtime_mutex.lock(); }, [] { runtime_mutex.unlock(); },
                   [] {
                     std::ignore = std::exchange(Instance().queue_, NewQueue()).release();
                     callers = 0;
                     owes_fault_status = false;
                     runtime_mutex.unlock();
                   });
    return runtime;
  }();
  return instance;
}

void Runtime::Finish() {
  markers.EndAll();
  DrainForGood("the process is ending");
}

void Runtime::DrainForGood(const std::string& why) {
  for (Drain(); !queue_->empty(); Drain()) queue_->GiveUp(why);
}

aclError Runtime::CallLocked(HostCall& call, bool is_timed, const std::function<void(Runtime&)>& body) {
  const std::lock_guard lock(runtime_mutex);
  this_call = &call;
  Runtime* runtime = nullptr;
  aclError result = ACL_SUCCESS;
  try {
    runtime = &Instance();
    if (is_timed) call.period.start = runtime->Now();
    const std::shared_ptr<ProfileSession> session = runtime->session();
    const ProfileSession::Call logged(session.get(), call.function);
    body(*runtime);
  } catch (const AclFailure& failure) {
    result = Fail(call.function, failure.code(), failure.what());
  } catch (const UserError& error) {
    if (embedder != nullptr) return Fail(call.function, ACL_ERROR_INVALID_PARAM, error.what());
    fmt::print(stderr, "pemsim: error: {}\n", error.what());
    EndProcess(ExitStatus::kBadUsage);
  } catch (const std::exception& error) {
    fmt::print(stderr, "pemsim: internal error in {}: {}\n", call.function, error.what());
    EndProcess(ExitStatus::kProgramFailed);
  }
  if (is_timed && runtime != nullptr) call.period.end = runtime->Now();
  return result;
}

aclError Runtime::Call(HostCall call, const std::function<void(Runtime&)>& body) {
  Observer* const tool = observer();
  if (tool != nullptr) tool->OnEnter(call);
  callers.fetch_add(1, std::memory_order_relaxed);
  call.result = CallLocked(call, tool != nullptr, body);
  callers.fetch_sub(1, std::memory_order_relaxed);
  if (tool != nullptr) tool->OnExit(call);
  return call.result;
}

const HostCall& Runtime::ThisCall() { return *this_call; }

Observer* Runtime::observer() { return current_observer.load(std::memory_order_acquire); }

const char* Runtime::TakeErrorMessage() {
  thread_local auto& taken = *new std::string;
  taken = std::exchange(ErrorMessage(), "");
  return taken.empty() ? nullptr : taken.c_str();
}

aclError& Runtime::LastError() {
  thread_local aclError error = ACL_SUCCESS;
  return error;
}

void Runtime::JoinRun(const std::filesystem::path& folder) {
  DrainForGood("another run is beginning");
  runs_.push_back(StartRun(folder));
  RenewDevices();
}

void Runtime::LeaveRun() {
  if (runs_.size() == 1) throw AclFailure(ACL_ERROR_INVALID_PARAM, "the process has joined no run");
  DrainForGood("the run is ending");
  runs_.pop_back();
  RenewDevices();
}

void Runtime::EnqueueLaunch(StreamPlace place, const void* bundle, const char* symbol, int64_t blocks,
                            std::string arguments) {
  if (blocks < 1 || blocks > kMaxBlocks) {
    RefuseLaunch(fmt::format("{} is launched with {} blocks; the number must be from 1 to {}",
                             DisplayName(symbol), Grouped(blocks), Grouped(kMaxBlocks)));
  }
  const std::string_view bytes = BundleBytes(bundle);
  auto loaded = modules_.find(BundleFingerprint(bytes));
  if (loaded == modules_.end())
    loaded = modules_.emplace(BundleFingerprint(bytes), LoadedModule{std::string(bytes)}).first;
  Module& module = loaded->second.module;
  const RunSettings& settings = runs_.back().settings;
  LaunchRequest request{&module,
                        &module.Kernel(symbol),
                        blocks,
                        std::move(arguments),
                        settings.max_cycles,
                        settings.computes_values};
  static const int64_t threads = ValueThreads();
  request.threads = threads;
  request.counts_by_core = settings.profile.detail == Detail::kCores;
  Submission submission{place, ThisCall().correlation, session() ? session()->host().now() : Cycles(),
                        markers.Around(place)};
  Enqueue({place, [this, loaded, request = std::move(request), submission = std::move(submission)] {
             RunLaunch(loaded->second, request, submission);
           }});
  if (session()) ++session()->ledger().counts().queued;
}

void Runtime::RefuseLaunch(const std::string& why) {
  if (embedder != nullptr) throw AclFailure(ACL_ERROR_INVALID_PARAM, why);
  Drain();
  Publish({.findings = {KernelFault(FindingKind::kUnsupported, why).finding()}}, nullptr);
  EndProcess(ExitStatus::kKernelFault);
}

void Runtime::RunLaunch(LoadedModule& loaded, const LaunchRequest& request, const Submission& submission) {
  const Run& run = runs_.back();
  DeviceState& state = DeviceAt(submission.place.device);
  if (state.is_interrupted) return;
  if (run.session) ++run.session->ledger().counts().started;
  Device& device = *state.device;
  LaunchRecord record{.module = std::string(BundleFingerprint(loaded.bytes)),
                      .symbol = request.kernel->symbol,
                      .blocks = request.blocks,
                      .device = state.number,
                      .ranges = submission.ranges};
  if (run.settings.empty_caches) device.EmptyL2();
  Checker checker(run.settings.check, written, record.module);
  DataExtent data([&](Address address) {
    // Otherwise it is a table among the kernel's constants.
    const Allocation* found = device.memory().Find(address);
    return found != nullptr ? DataExtent::Array{found->base, found->size, found->holds_input}
                            : DataExtent::Array{Address(kStaticsBase), Bytes(kStackTop - kStaticsBase)};
  });
  const auto locate = [&](const LaunchResult& result, Site site) {
    const Report report = ReportOf({.module = record.module,
                                    .sites = ReachedSites(result, {site}),
                                    .findings = {{.mentions = {{site}}}},
                                    .profiled = false},
                                   &loaded);
    const SourceLine where = LineOf(report.At(report.findings.front().finding.mentions.front().site));
    return where.line == 0 ? "" : ShortLine(where);
  };
  LongLaunchNotes notes(locate, std::bind_front(&Runtime::Note, this));
  // It lasts until the launch has been recorded. A program that runs by itself has nothing to save.
  std::optional<Interruption> interruption;
  if (run.session || embedder != nullptr) interruption.emplace();
  const auto simulate = [&](Probes probes) {
    probes.Add(notes);
    if (interruption) probes.Add(*interruption);
    if (run.settings.measures_data) probes.Add(data);
    if (run.settings.check != CheckLevel::kOff) probes.Add(checker);
    if (run.tape) run.tape->Attach(probes);
    for (Plugin& plugin : *run.plugins) {
      if (record.profiled) probes.Add(plugin);
    }
    return device.Run(request, probes);
  };
  const auto find = [&](Address address) {
    const Allocation* found = device.memory().Find(address);
    return found != nullptr ? std::optional(std::pair(found->base, found->size)) : std::nullopt;
  };
  const LaunchResult result =
      run.session ? run.session->Profile(
                        {record.symbol, request.arguments, submission.time, find, loaded.module.HasRegions()},
                        simulate, record)
                  : simulate({});
  for (Plugin& plugin : *run.plugins)
    std::ranges::move(plugin.TakeSeries(), std::back_inserter(record.custom));
  state.clock += result.cycles;
  if (Observer* tool = observer()) {
    tool->OnKernel({submission.place, submission.correlation, Occupy(state.number, result.cycles)},
                   DisplayName(record.symbol), TaskType(request.kernel->type));
  }
  if (run.tape) run.tape->Finish(request, loaded.bytes, device.memory(), result);
  Print(stdout, result.printed);
  if (result.interrupted) {
    state.is_interrupted = true;
    state.failure.emplace(ACL_ERROR_RT_AICORE_TIMEOUT, "a signal interrupted the launch");
  }
  if (!run.session && result.findings.empty()) return;
  record.data_extent = data.Total();
  AddResult(result, record);
  Publish(record, &loaded);
  if (embedder == nullptr) Interruption::EndProcessIfSignalled();
  if (run.session) run.session->EndIfOver();
}

void Runtime::Note(const std::string& text) const {
  const Run& run = runs_.back();
  if (run.settings.posts_notes) return run.session->ledger().PostNote(text);
  if (run.session) run.session->ClearProgress();
  Print(stderr, fmt::format("pemsim: note: {}\n", text));
}

void Runtime::NoteFetch(const ByteRange& range) {
  for (const std::shared_ptr<const SuspectStore>& store : written.Fetch(range)) {
    LaunchRecord record{.module = store->module, .findings = {store->finding}, .profiled = false};
    for (const auto& [site, origin] : store->origins) record.sites.push_back({site, origin});
    Publish(record, &modules_.at(store->module));
  }
}

void Runtime::NoteSectionRead(const std::string& section) {
  if (runs_.back().tape) runs_.back().tape->NoteSectionRead(section);
}

void Runtime::AddFinding(FindingKind kind, Severity severity, const std::string& message) {
  Publish({.findings = {{kind, severity, message}}}, nullptr);
}

Report Runtime::ReportOf(const LaunchRecord& record, const LoadedModule* loaded) const {
  ReportBuilder builder(chip());
  if (loaded != nullptr) builder.AddBundle(loaded->bytes);
  builder.AddLaunch(record);
  ApplyPolicy(runs_.back().settings.policy, builder.report());
  return std::move(builder.report());
}

void Runtime::Publish(const LaunchRecord& record, LoadedModule* loaded) {
  Run& run = runs_.back();
  if (run.folder) {
    if (loaded != nullptr && !run.spooled.contains(loaded)) SpoolBundle(SpoolIn(*run.folder), loaded->bytes);
    run.spooled.insert(loaded);
    SpoolLaunch(SpoolIn(*run.folder), record);
    if (!record.symbol.empty()) ++run.session->ledger().counts().recorded;
  }
  if (record.findings.empty()) return;
  if (embedder != nullptr || !run.folder) {
    const Report report = ReportOf(record, loaded);
    const std::string text =
        FormatFindings(report, embedder != nullptr ? Terminal() : Terminal::Of(STDERR_FILENO));
    if (embedder != nullptr && report.FindingsStatus() != ExitStatus::kSuccess) {
      if (loaded != nullptr) DeviceAt(record.device).failure.emplace(ACL_ERROR_RT_AICORE_EXCEPTION, text);
      return;
    }
    if (!run.folder) {
      std::fflush(stdout);
      if (printed_findings_.insert(text).second) Print(stderr, text);
    }
  }
  for (const Finding& finding : record.findings) {
    if (finding.kind == FindingKind::kAssertion) {
      DeviceAt(record.device).failure.emplace(ACL_ERROR_RT_AICORE_EXCEPTION, finding.message);
    } else if (finding.stops_launch) {
      EndProcess(StatusOf(finding.kind, finding.severity));
    } else if (finding.severity == Severity::kError) {
      owes_fault_status = !run.folder;
    }
  }
}

}  // namespace pemsim

void pemsimObserve(pemsim::Observer* observer) { pemsim::current_observer = observer; }

void pemsimRunQueuedWork() { pemsim::Runtime::Call(__func__, &pemsim::Runtime::Drain); }

void pemsimEmbed(PemsimWriter writer) { pemsim::embedder = writer; }

aclError pemsimJoinRun(const char* folder) {
  return pemsim::Runtime::Call(
      __func__, [&](pemsim::Runtime& runtime) { runtime.JoinRun(&pemsim::Out(folder, "folder")); });
}

aclError pemsimLeaveRun() { return pemsim::Runtime::Call(__func__, &pemsim::Runtime::LeaveRun); }
