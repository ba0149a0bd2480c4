// The accepted cost of one case, as a small TOML file to commit. It has no line numbers, so it changes only
// when a cost or a costly line does.
#pragma once

#include <filesystem>

#include "experiments/trials/case.h"

namespace pemsim {

struct Baseline {
  std::string name;
  int64_t model_version = 0;
  std::string soc;
  std::string config_hash;
  std::string workload;  // The arguments and settings that decide what is measured.
  std::string commit;    // That it was accepted on top of, if git knew.
  Summary summary;
};

// It keeps cycles, and the metrics that `one` limits.
Baseline MakeBaseline(const Case& one, const Trial& trial, const Summary& summary);

std::filesystem::path BaselinePath(const std::filesystem::path& folder, const std::string& name);
std::string BaselineText(const Baseline& baseline);
// Empty if the file is TOML of some other kind. Throws UserError if it is damaged, or from a later release.
std::optional<Baseline> ReadBaseline(const std::filesystem::path& file);

}  // namespace pemsim
