#include "experiments/calibration/card_profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "sim/files.h"
#include "sim/finding.h"
#include "sim/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

class Csv {
 public:
  explicit Csv(const fs::path& path) {
    const std::string text = DecodedText(ReadFile(path));
    const boost::escaped_list_separator<char> separator("", ",", "\"");
    std::string record;
    for (const std::string_view line : Split(text, '\n')) {
      // A quoted cell may hold line breaks.
      record += line;
      if (std::ranges::count(record, '"') % 2 != 0 || Trimmed(record).empty()) continue;
      std::vector<std::string>& row = rows_.emplace_back();
      for (const std::string& cell : boost::tokenizer(record, separator)) row.emplace_back(Trimmed(cell));
      record.clear();
    }
  }

  // Empty if there is no such column.
  std::vector<std::string> Column(std::string_view name) const {
    if (rows_.empty()) return {};
    const auto found = std::ranges::find(rows_[0], Lowercase(name), Lowercase);
    if (found == rows_[0].end()) return {};
    const auto column = static_cast<size_t>(found - rows_[0].begin());
    std::vector<std::string> cells;
    for (size_t row = 1; row < rows_.size(); ++row)
      cells.push_back(column < rows_[row].size() ? rows_[row][column] : "");
    return cells;
  }

 private:
  std::vector<std::vector<std::string>> rows_;
};

// Empty for cells such as NA.
std::optional<double> TimeIn(const std::string& cell) {
  double time = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), time);
  const bool valid =
      error == std::errc() && end == cell.data() + cell.size() && std::isfinite(time) && time > 0;
  return valid ? std::optional(time) : std::nullopt;
}

std::vector<std::string> PipeColumn(const Csv& csv, const CardPipe& pipe) {
  std::vector<std::string> cells = csv.Column(fmt::format("{}_time(us)", pipe.name));
  return cells.empty() && pipe.pipe == Pipe::kCube ? csv.Column("aic_cube_time(us)") : cells;
}

struct Samples {
  std::set<std::string> operators;
  std::vector<double> durations;
  std::array<std::vector<double>, kCardPipes.size()> pipes;
};

// The file has a row for each core of one launch.
void AddPipeUtilization(const fs::path& path, Samples& samples) {
  const Csv csv(path);
  for (size_t i = 0; i < kCardPipes.size(); ++i) {
    std::vector<double> times;
    for (const std::string& cell : PipeColumn(csv, kCardPipes[i])) {
      if (const auto time = TimeIn(cell)) times.push_back(*time);
    }
    if (!times.empty())
      samples.pipes[i].push_back(std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()));
  }
}

void AddLaunches(const fs::path& path, const std::string& kernel, Samples& samples) {
  const Csv csv(path);
  const std::vector<std::string> durations = csv.Column("Task Duration(us)");
  if (durations.empty())
    throw UserError(fmt::format("{} has no rows under a column \"Task Duration(us)\"", path.string()));
  std::vector<std::string> names = csv.Column("Op Name");
  names.resize(durations.size());
  std::array<std::vector<std::string>, kCardPipes.size()> pipes;
  for (size_t i = 0; i < pipes.size(); ++i) pipes[i] = PipeColumn(csv, kCardPipes[i]);
  const size_t before = samples.durations.size();
  for (size_t row = 0; row < durations.size(); ++row) {
    const std::optional<double> duration = TimeIn(durations[row]);
    if (!duration || names[row].find(kernel) == std::string::npos) continue;
    samples.operators.insert(names[row]);
    samples.durations.push_back(*duration);
    for (size_t i = 0; i < pipes.size(); ++i) {
      if (const auto time = TimeIn(pipes[i].empty() ? "" : pipes[i][row])) samples.pipes[i].push_back(*time);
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
