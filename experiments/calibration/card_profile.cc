#include "experiments/calibration/card_profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "experiments/calibration/csv.h"
#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

using Times = std::vector<std::optional<double>>;

constexpr std::string_view kDuration = "Task Duration(us)";

Times PipeColumn(const Csv& csv, const CardPipe& pipe) {
  const Times times = csv.Numbers(fmt::format("{}_time(us)", pipe.name));
  return times.empty() && pipe.pipe == Pipe::kCube ? csv.Numbers("aic_cube_time(us)") : times;
}

struct Samples {
  std::set<std::string> operators;
  std::vector<double> durations;
  std::array<std::vector<double>, kCardPipes.size()> pipes;
};

// The file has a row for each core of one launch.
void AddPipeUtilization(const fs::path& path, Samples& samples) {
  const Csv csv(path, "_time(us)");
  for (size_t i = 0; i < kCardPipes.size(); ++i) {
    std::vector<double> times;
    for (const std::optional<double>& time : PipeColumn(csv, kCardPipes[i])) {
      if (time > 0) times.push_back(*time);
    }
    if (!times.empty())
      samples.pipes[i].push_back(std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()));
  }
}

void AddLaunches(const fs::path& path, const std::string& kernel, Samples& samples) {
  const Csv csv(path, kDuration);
  const Times durations = csv.Numbers(kDuration);
  if (durations.empty())
    throw UserError(fmt::format("{} has no rows under a column \"{}\"", path.string(), kDuration));
  std::vector<std::string> names = csv.Texts("Op Name");
  names.resize(durations.size());
  std::array<Times, kCardPipes.size()> pipes;
  for (size_t i = 0; i < pipes.size(); ++i) pipes[i] = PipeColumn(csv, kCardPipes[i]);
  const size_t before = samples.durations.size();
  for (size_t row = 0; row < durations.size(); ++row) {
    if (names[row].find(kernel) == std::string::npos) continue;
    if (durations[row].value_or(0) <= 0)
      throw UserError(fmt::format("{}: the row has no {} above 0", csv.Place(row), kDuration));
    samples.operators.insert(names[row]);
    samples.durations.push_back(*durations[row]);
    for (size_t i = 0; i < pipes.size(); ++i) {
      if (!pipes[i].empty() && pipes[i][row] > 0) samples.pipes[i].push_back(*pipes[i][row]);
    }
  }
  const fs::path beside = path.parent_path() / ReplacedAll(path.filename(), "OpBasicInfo", "PipeUtilization");
  if (beside != path && samples.durations.size() > before && fs::exists(beside))
    AddPipeUtilization(beside, samples);
}

}  // namespace

double Median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

Timing ReadCardProfile(const fs::path& path, const std::string& kernel) {
  Samples samples;
  if (fs::is_directory(path)) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      const std::string name = entry.path().filename();
      if ((name.starts_with("op_summary") || name.starts_with("OpBasicInfo")) && name.ends_with(".csv"))
        AddLaunches(entry.path(), kernel, samples);
    }
  } else {
    AddLaunches(path, kernel, samples);
  }
  if (samples.durations.empty()) {
    throw UserError(fmt::format("{} has no Task Duration{}", path.string(),
                                kernel.empty() ? "" : " of an operator whose name contains " + kernel));
  }
  if (samples.operators.size() > 1) {
    throw UserError(fmt::format("{} times several operators ({}); choose one with a case's kernel key",
                                path.string(),
                                Join({samples.operators.begin(), samples.operators.end()}, ", ")));
  }
  Timing timing{Median(samples.durations)};
  for (size_t i = 0; i < kCardPipes.size(); ++i)
    timing.pipes[i] = samples.pipes[i].empty() ? 0 : Median(samples.pipes[i]);
  return timing;
}

}  // namespace pemsim
