// A program and how to run and judge it, as a suite or a command line says it. It may still have
// {placeholders}.
#pragma once

#include <filesystem>
#include <optional>

#include "config/resolve.h"
#include "experiments/trials/trial.h"
#include "toolkit/driver/installation.h"

namespace pemsim {

// A name and the values that it takes in turn.
struct Axis {
  enum class Kind : uint8_t {
    kSoc,
    kConfigFile,
    kKey,          // Of the config.
    kDefine,       // A macro, which is a placeholder too.
    kPlaceholder,  // It stands for {name}.
  };

  Kind kind;
  std::string name;
  std::vector<std::string> values;
};

// One value of each of some axes.
using Choice = std::vector<size_t>;
// The last axis changes fastest. Throws UserError if there are too many.
std::vector<Choice> Combinations(const std::vector<Axis>& axes);
// "n=1024,soc=Ascend910B3".
std::string LabelOf(const std::vector<Axis>& axes, const Choice& choice);

bool IsScriptName(const std::filesystem::path& name);

struct Limit {
  std::string metric;
  std::optional<double> max_regression;  // In percent of the baseline.
  std::optional<double> min;
  std::optional<double> max;
};

struct Case {
  std::string name;
  std::filesystem::path folder;  // That its paths start from.
  Trial trial;                   // But for its inputs and its chip. Its paths may be relative.
  std::vector<std::string> inputs;
  ChipOptions chip;
  std::vector<Limit> limits;
  std::vector<Axis> tunings;  // A sweep takes the best of these for each chip.
  double weight = 1;
  std::vector<std::string> tunables;  // Macros, variables and inputs that are no part of its workload.

  bool HasPlaceholder(const std::string& placeholder) const;
  Case With(const std::vector<Axis>& axes, const Choice& choice) const;

  // The files that its command and its configs may be.
  std::vector<std::string> FilesNamed() const;
  // Those that the text names, and the scripts and modules beside them, which they may load.
  std::vector<Input> ScriptsNamedIn(const std::string& text, bool with_neighbours) const;
  // Throws UserError for an input that is missing.
  Trial ToTrial(const Chip& resolved) const;
  // Throws UserError. It adds the config's notices that `notices` lacks.
  Chip ResolveChip(const Installation& installation, std::vector<std::string>& notices) const;
};

}  // namespace pemsim
