#include "experiments/trials/cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <set>

#include "support/archive.h"
#include "support/files.h"
#include "support/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// Trials of one family, so that a worker can re-time all but the first.
struct Job {
  std::vector<Trial> trials;
  std::vector<std::string> travelling;  // Absolute paths on the client.
  std::vector<std::string> library_folders;
  bool retimes = true;
};

// A sweep of one family still gets spread, and a lost worker loses little.
std::vector<std::vector<size_t>> Batches(const std::vector<Trial>& trials) {
  const size_t largest = std::clamp<size_t>(trials.size() / 16, 1, 16);
  std::vector<std::vector<size_t>> batches;
  std::map<std::string, size_t> open;
  for (size_t i = 0; i < trials.size(); ++i) {
    const auto [entry, added] = open.try_emplace(FamilyOf(trials[i]));
    if (added || batches[entry->second].size() == largest) {
      entry->second = batches.size();
      batches.emplace_back();
    }
    batches[entry->second].push_back(i);
  }
  return batches;
}

std::vector<std::string> LinkedLibraries(const Installation& installation, const std::string& program) {
  std::vector<std::string> libraries;
  const std::string listing = RunCaptured({{"ldd", program}}).output;
  for (const std::string_view line : Split(listing, '\n')) {
    const size_t start = line.find("=> /");
    if (start == std::string_view::npos) continue;
    const fs::path path = fs::path(line.substr(start + 3, line.rfind(" (") - start - 3)).lexically_normal();
    if (!IsSystemFile(path.string()) && !fs::exists(installation.Libraries() / path.filename()))
      libraries.push_back(path);
  }
  return libraries;
}

class JobWriter {
 public:
  JobWriter(const Installation& installation, bool retimes)
      : installation_(installation), retimes_(retimes) {}

  // Beside it goes the list of the files that it needs, pemsim's own first.
  void Write(const fs::path& stem, std::vector<Trial> trials) {
    Job job{.retimes = retimes_};
    const Trial& first = trials.front();
    const std::string& program = first.command.front();
    if (!IsSystemFile(program)) job.travelling.push_back(program);
    for (const Input& input : first.inputs) job.travelling.push_back(input.path);
    for (const std::string& path : FilesNamedBy({first.command.begin() + 1, first.command.end()}))
      job.travelling.push_back(path);
    std::vector<std::string> code = job.travelling;
    std::erase_if(code, [&](const std::string& path) { return path != program && !path.ends_with(".so"); });
    for (const std::string& path : code) {
      if (!libraries_.contains(path)) libraries_[path] = LinkedLibraries(installation_, path);
      for (const std::string& library : libraries_[path]) {
        job.travelling.push_back(library);
        job.library_folders.push_back(fs::path(library).parent_path());
      }
    }
    std::string list = installation_.Program().string() + '\0';
    for (const fs::directory_entry& file : fs::directory_iterator(installation_.Libraries())) {
      if (file.path().extension() == ".so") list += file.path().string() + '\0';
    }
    for (const std::string& path : job.travelling) list += path + '\0';
    job.trials = std::move(trials);
    // What a worker reads says nothing of the files on this machine.
    for (Trial& trial : job.trials) trial.cacheable = trial.lists_files_read = false;
    std::string bytes;
    Pack(job, bytes);
    ReplaceFile(stem.string() + ".job", bytes);
    ReplaceFile(stem.string() + ".files", list);
  }

 private:
  const Installation& installation_;
  bool retimes_;
  std::map<std::string, std::vector<std::string>> libraries_;
};

// Debian's package belongs to the system's Python, which need not be the first on PATH.
std::string PythonWithDask() {
  if (const auto chosen = Environment("PEMSIM_PYTHON")) return *chosen;
  for (const char* python : {"python3", "/usr/bin/python3"}) {
    const Command probe{
        {"env", python, "-c", "import importlib.util as u, sys; sys.exit(not u.find_spec('distributed'))"}};
    if (RunCaptured(probe).ok()) return python;
  }
  throw UserError(
      "--scheduler needs Dask. Install python3-distributed, or set PEMSIM_PYTHON to a Python that has it");
}

// False if the job has not ended.
bool Collect(const fs::path& stem, const std::vector<size_t>& batch, const LocalPool::OnDone& on_done) {
  std::vector<Measurement> measurements;
  if (fs::exists(stem.string() + ".result")) {
    const std::string bytes = ReadFile(stem.string() + ".result");
    std::string_view rest = bytes;
    Unpack(rest, measurements);
  } else if (fs::exists(stem.string() + ".error")) {
    measurements.assign(batch.size(),
                        {Verdict::kLost, "on the cluster: " + ReadFile(stem.string() + ".error")});
  }
  for (size_t i = 0; i < measurements.size(); ++i) on_done(batch.at(i), {std::move(measurements[i])});
  return !measurements.empty();
}

}  // namespace

void RunOnCluster(const Installation& installation, const std::string& scheduler, bool retimes,
                  const std::vector<Trial>& trials, const LocalPool::OnDone& on_done) {
  const TemporaryDirectory folder;
  std::map<fs::path, std::vector<size_t>> waiting;
  JobWriter writer(installation, retimes);
  for (const std::vector<size_t>& batch : Batches(trials)) {
    std::vector<Trial> members;
    members.reserve(batch.size());
    for (const size_t index : batch) members.push_back(trials[index]);
    const fs::path stem = folder.path() / fmt::format("{:06}", waiting.size());
    writer.Write(stem, std::move(members));
    waiting[stem] = batch;
  }
  const Command client{
      {PythonWithDask(), installation.root / "python/pemsim/cluster.py", scheduler, folder.path()},
      {{"TMPDIR", folder.path()}}};
  std::future<Termination> ending = std::async(std::launch::async, RunCaptured, client);
  for (bool ended = false; !ended;) {
    ended = ending.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    std::erase_if(waiting, [&](const auto& job) { return Collect(job.first, job.second, on_done); });
  }
  const Termination client_ending = ending.get();
  if (!waiting.empty())
    throw UserError(fmt::format("the cluster at {} left {} undone: {}", scheduler,
                                Counted(std::ssize(waiting), "job"), Trimmed(client_ending.output)));
}

void RunClusterJob(const Installation& installation, const fs::path& folder) {
  const std::string bytes = ReadFile(folder / "job");
  std::string_view rest = bytes;
  Job job;
  Unpack(rest, job);
  const std::string root = fs::absolute(folder / "files");
  const auto relocate = [&](std::string& word) {
    for (const std::string& path : job.travelling) {
      if (word == path || word.ends_with("=" + path))
        return void(word.insert(word.size() - path.size(), root));
    }
  };
  for (Trial& trial : job.trials) {
    std::ranges::for_each(trial.command, relocate);
    for (Input& input : trial.inputs) relocate(input.path);
    for (const std::string& library_folder : job.library_folders)
      trial.environment.push_back(fmt::format("LD_LIBRARY_PATH={}{}", root, library_folder));
  }
  std::vector<Measurement> measurements(job.trials.size());
  LocalPool(installation, {.retimes = job.retimes}).Run(job.trials, [&](size_t i, TrialResult result) {
    measurements[i] = std::move(result.measurement);
  });
  std::string result;
  Pack(measurements, result);
  ReplaceFile(folder / "result", result);
}

}  // namespace pemsim
