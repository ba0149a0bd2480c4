// The command line of the vendor's `msprof op [simulator]`, whose rules differ from pemsim's own.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "cli/commands.h"
#include "experiments/msprof/msprof.h"
#include "profiler/msprof/tables.h"
#include "support/text.h"

namespace pemsim {
namespace {

constexpr int kRejected = 255;

enum Modes : uint8_t { kSimulator = 1, kBoard = 2, kBoth = 3 };

struct Option {
  std::string_view name;
  Modes modes;
  std::string_view value;
  std::string_view help;
};

constexpr std::array<Option, 19> kOptions = {{
    {"application", kBoth, "COMMAND", "The program and its arguments, which may also follow the options"},
    {"config", kBoth, "FILE.json", "Launch one kernel of an object from pemsim cc --device-only"},
    {"export", kSimulator, "FOLDER", "Write the results of an earlier run again, from its dump folder"},
    {"output", kBoth, "FOLDER", "Where the OPPROF_* folder goes; the default is this one"},
    {"soc-version", kBoth, "NAME", "The chip; the default is that on LD_LIBRARY_PATH, or Ascend910B1"},
    {"aic-metrics", kBoth, "NAME,...", "What to write"},
    {"kernel-name", kBoth, "A|B", "Only kernels that start so, or match with *"},
    {"launch-count", kBoth, "N", "The most launches to record; the default is 1"},
    {"launch-skip-before-match", kBoard, "N", "Skip the first N launches of any kernel"},
    {"mstx", kBoth, "on|off", "Only launches inside an mstx range"},
    {"mstx-include", kBoth, "A|B", "Only the ranges with these messages"},
    {"core-id", kBoth, "0|1", "Only these cores, in the simulator's files and timelines"},
    {"timeout", kSimulator, "MINUTES", "Stop the program then, and report what ran"},
    {"kill", kBoard, "on|off", "End the program after the last recorded launch"},
    {"dump", kBoth, "on|off", "No effect: the dump folder always has the launch's report"},
    {"replay-mode", kBoard, "MODE", "No effect: nothing is replayed"},
    {"warm-up", kBoard, "N", "No effect: the clock is fixed"},
    {"instr-timeline-pipe", kBoard, "PIPES", "Not supported"},
    {"custom-input", kBoard, "FILE.json", "Not supported"},
}};

constexpr std::string_view kSimulatorMetrics = "PipeUtilization ResourceConflictRatio PMSampling Overhead";
constexpr std::string_view kOtherBoardMetrics =
    "Default BasicInfo Roofline Occupancy MemoryDetail Source TimelineDetail";

std::vector<std::string> Words(std::string_view text, char separator) {
  std::vector<std::string> words;
  for (const std::string_view word : Split(text, separator)) {
    if (!word.empty() || separator != ' ') words.emplace_back(word);
  }
  return words;
}

std::vector<std::string> KnownMetrics(bool simulator) {
  std::vector<std::string> names = Words(simulator ? kSimulatorMetrics : kOtherBoardMetrics, ' ');
  if (!simulator) names.insert(names.end(), msprof::kBoardTables.begin(), msprof::kBoardTables.end());
  return names;
}

std::string Help(bool simulator) {
  std::string text = fmt::format(
      "Usage: msprof op {}[OPTIONS] PROGRAM [ARGS...]\n\nProfiles kernels on pemsim, and writes the vendor's "
      "files. msopprof stands for msprof op.\n{}\n",
      simulator ? "simulator " : "",
      simulator ? "" : "msprof op simulator --help has the options of that mode.\n");
  for (const Option& option : kOptions) {
    if ((option.modes & (simulator ? kSimulator : kBoard)) != 0)
      text += fmt::format("  {:<31} {}\n", fmt::format("--{}={}", option.name, option.value), option.help);
  }
  return text + fmt::format("\nMetrics: {}\n", Join(KnownMetrics(simulator), ", "));
}

int64_t Number(std::string_view name, std::string_view text, int64_t least, int64_t most) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most)
    throw UserError(fmt::format("--{} should be a number from {} to {}, not {}", name, least, most, text));
  return value;
}

class Options {
 public:
  explicit Options(bool simulator) : simulator_(simulator) {}

  void Add(std::string_view word) {
    const std::string_view flag = word.substr(0, word.find('='));
    const auto* const option =
        std::ranges::find(kOptions, flag.starts_with("--") ? flag.substr(2) : "", &Option::name);
    if (option == kOptions.end() || (option->modes & (simulator_ ? kSimulator : kBoard)) == 0)
      throw UserError(fmt::format("unexpected argument {}", flag));
    if (flag.size() + 1 >= word.size()) throw UserError(fmt::format("argument {} miss value", flag));
    if (option->help == "Not supported") throw UserError(fmt::format("{} is not supported by pemsim", flag));
    values_[option->name] = word.substr(flag.size() + 1);
  }

  bool Has(std::string_view name) const { return values_.contains(name); }
  std::string Text(std::string_view name, std::string_view otherwise = "") const {
    return std::string(Has(name) ? values_.at(name) : otherwise);
  }
  int64_t Integer(std::string_view name, int64_t least, int64_t most, int64_t otherwise) const {
    return Has(name) ? Number(name, values_.at(name), least, most) : otherwise;
  }

  // The first is the default.
  std::string OneOf(std::string_view name, const std::vector<std::string>& choices) const {
    std::string value = Text(name, choices.front());
    if (std::ranges::count(choices, value) == 0)
      throw UserError(fmt::format("--{} should be {}, not {}", name, Join(choices, " or "), value));
    return value;
  }
  bool IsOn(std::string_view name) const { return OneOf(name, {"off", "on"}) == "on"; }

  // Words of letters, digits, _ and the `extra` characters, with | between them.
  std::vector<std::string> Names(std::string_view name, std::string_view extra) const {
    std::vector<std::string> names = Has(name) ? Words(Text(name), '|') : std::vector<std::string>();
    const auto allowed = [&](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || extra.find(static_cast<char>(c)) != std::string_view::npos;
    };
    for (const std::string& word : names) {
      if (word.empty() || !std::ranges::all_of(word, allowed))
        throw UserError(
            fmt::format("--{} takes names of A-Z, a-z, 0-9 and _{}, with | between them", name, extra));
    }
    return names;
  }

 private:
  bool simulator_;
  std::map<std::string_view, std::string_view> values_;
};

std::set<std::string> Metrics(const Options& options, bool simulator) {
  const std::vector<std::string> known = KnownMetrics(simulator);
  std::set<std::string> metrics;
  for (const std::string& word :
       Words(options.Text("aic-metrics", simulator ? "PipeUtilization,ResourceConflictRatio" : "Default"),
             ',')) {
    const auto found = std::ranges::find(known, Lowercase(Trimmed(word)), Lowercase);
    if (found == known.end())
      throw UserError(
          fmt::format("the metric {} is not supported in this mode; it has {}", word, Join(known, ", ")));
    metrics.insert(*found);
  }
  if (metrics.contains("Default") || metrics.contains("Roofline") || metrics.contains("MemoryDetail"))
    metrics.insert(msprof::kBoardTables.begin(), msprof::kBoardTables.end());
  return metrics;
}

// A name is a prefix, unless it has a * in it.
std::string KernelPattern(const Options& options) {
  std::vector<std::string> patterns = options.Names("kernel-name", "*");
  for (std::string& name : patterns)
    name = "^" + (name.find('*') == std::string::npos ? name : ReplacedAll(name, "*", ".*") + "$");
  return Join(patterns, "|");
}

void CheckCombinations(const Options& options, const MsprofRequest& request) {
  const int sources = (request.application.empty() ? 0 : 1) + (request.config.empty() ? 0 : 1) +
                      (request.exported.empty() ? 0 : 1);
  if (sources != 1) throw UserError("exactly one of an application, --config and --export is needed");
  if (request.application.empty() && options.Has("kernel-name"))
    throw UserError("--kernel-name goes only with an application");
  if (!options.Names("mstx-include", "").empty() && !options.IsOn("mstx"))
    throw UserError("--mstx-include needs --mstx=on");
  if (options.OneOf("replay-mode", {"kernel", "application", "range"}) == "range" && !options.IsOn("mstx"))
    throw UserError("--replay-mode=range needs --mstx=on");
  options.IsOn("dump");
  options.Integer("warm-up", 0, 500, 0);
}

MsprofRequest Request(const Options& options, bool simulator, std::vector<std::string> application) {
  if (options.Has("application")) {
    if (!application.empty()) throw UserError("the application is given twice");
    fmt::print("[WARN]  --application is deprecated; put the program after the options\n");
    application = Words(options.Text("application"), ' ');
  } else if (std::error_code missing;
             application.size() == 1 && !std::filesystem::exists(application[0], missing)) {
    // The vendor splits every word again. A path with spaces is left whole here.
    application = Words(std::string(application[0]), ' ');
  }
  MsprofRequest request{std::move(application),
                        options.Text("config"),
                        options.Text("export"),
                        options.Text("output", "."),
                        {options.Text("soc-version")}};
  CheckCombinations(options, request);
  request.profile.choice = {options.Integer("launch-skip-before-match", 0, 1000, 0),
                            KernelPattern(options),
                            0,
                            options.Integer("launch-count", 1, 5000, 1),
                            options.IsOn("mstx"),
                            options.Names("mstx-include", "")};
  request.profile.stops_when_done = options.IsOn("kill");
  request.timeout_minutes = options.Integer("timeout", 1, 2880, 0);
  request.results = {simulator, Metrics(options, simulator)};
  for (const std::string& id : options.Names("core-id", ""))
    request.results.ai_cores.insert(Number("core-id", id, 0, 4095));
  return request;
}

ExitStatus Run(std::span<char*> words) {
  const auto takes = [&](std::string_view word) {
    const bool is_next = !words.empty() && words.front() == word;
    if (is_next) words = words.subspan(1);
    return is_next;
  };
  const bool is_op = takes("op");
  const bool simulator = is_op && takes("simulator");
  Options options(simulator);
  for (; !words.empty() && words.front()[0] == '-'; words = words.subspan(1)) {
    const bool helps = takes("-h") || takes("--help");
    if (helps || takes("-v") || takes("--version")) {
      fmt::print("{}", helps ? Help(simulator) : Version() + "\n");
      return ExitStatus::kSuccess;
    }
    if (is_op) options.Add(words.front());
  }
  if (!is_op)
    throw UserError(
        "pemsim has only msprof op and msprof op simulator; pemsim run --trace shows a whole program");
  return RunMsprof(Installation::OfThisProgram(), Request(options, simulator, {words.begin(), words.end()}));
}

}  // namespace

ExitStatus MsprofCommand(std::span<char*> words) {
  try {
    return Run(words);
  } catch (const std::exception& error) {
    fmt::print("[ERROR] {}\n", error.what());
    return static_cast<ExitStatus>(kRejected);
  }
}

}  // namespace pemsim
