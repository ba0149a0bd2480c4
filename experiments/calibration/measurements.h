// Times measured on a card, each with the program that does the same work.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/names.h"

namespace pemsim {

// A pipe as msprof names it.
struct CardPipe {
  std::string_view name;
  CoreKind core;
  Pipe pipe;
};

inline constexpr std::array kCardPipes = {
    CardPipe{"aic_mac", CoreKind::kCube, Pipe::kCube},
    CardPipe{"aic_scalar", CoreKind::kCube, Pipe::kScalar},
    CardPipe{"aic_mte1", CoreKind::kCube, Pipe::kMte1},
    CardPipe{"aic_mte2", CoreKind::kCube, Pipe::kMte2},
    CardPipe{"aic_mte3", CoreKind::kCube, Pipe::kMte3},
    CardPipe{"aic_fixpipe", CoreKind::kCube, Pipe::kFixpipe},
    CardPipe{"aiv_vec", CoreKind::kVector, Pipe::kVector},
    CardPipe{"aiv_scalar", CoreKind::kVector, Pipe::kScalar},
    CardPipe{"aiv_mte2", CoreKind::kVector, Pipe::kMte2},
    CardPipe{"aiv_mte3", CoreKind::kVector, Pipe::kMte3},
};

// In microseconds. A pipe's time is the mean over the cores, and 0 where it is not known.
struct Timing {
  double duration = 0;
  std::array<double, kCardPipes.size()> pipes{};
};

// experiments/trials has another type of this name.
inline namespace calibration {
struct Measurement {
  std::string name;
  std::string ladder;  // Those of one ladder are variants of one kernel, so their order matters.
  std::string grade;
  std::string note;
  double weight = 1;

  std::string soc;
  std::filesystem::path folder;  // Where it runs.
  std::string program;           // Or a source file.
  std::vector<std::string> compiler_flags;
  std::vector<std::string> arguments;
  // For a shorter run that responds to the config in the same way.
  std::optional<std::vector<std::string>> quick_arguments;
  std::string kernel;  // Only launches whose symbol contains this count.

  Timing measured;
};
}  // namespace calibration

struct Measurements {
  std::vector<Measurement> cases;
  std::vector<std::string> keys;  // To fit.
};

// Each word is a TOML file, or PROGRAM=MICROSECONDS, or PROGRAM=PROFILE. Throws UserError.
Measurements ReadMeasurements(const std::vector<std::string>& words);

}  // namespace pemsim
