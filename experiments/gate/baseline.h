// The accepted cost of one case, as a small TOML file to commit. It has no line numbers, so it changes only
// when a cost or a costly line does.
#pragma once

#include <filesystem>

#include "experiments/trials/case.h"

namespace pemsim {

// A warning, in terms that outlast a move of its line.
struct KnownWarning {
  std::string kind;
  std::string code;

  static KnownWarning Of(const PlacedFinding& warning);
  // White space does not count.
  bool operator==(const KnownWarning& other) const;
};

struct Baseline {
  std::string name;
  int64_t model_version = 0;
  std::string soc;
  std::string config_hash;
  std::string workload;  // The arguments and settings that decide what is measured.
  std::string commit;    // That it was accepted on top of, if git knew.
  Summary summary;
  std::vector<std::string> settings;   // See SettingsOf().
  std::vector<KnownWarning> warnings;  // But for those that the case allows.
  bool is_stored = false;              // In a file, rather than measured just now.

  // One of format 1 has no settings and no figures of work.
  bool knows_work() const { return !summary.kernels.empty() && !summary.kernels.front().work.empty(); }
};

// It keeps cycles, and the metrics that `one` limits.
Baseline MakeBaseline(const Case& one, const Trial& trial, const Measurement& measurement);

std::filesystem::path BaselinePath(const std::filesystem::path& folder, const std::string& name);
std::string BaselineText(const Baseline& baseline);
// Empty if the file is TOML of some other kind. Throws UserError if it is damaged, or from a later release.
std::optional<Baseline> ReadBaseline(const std::filesystem::path& file);

}  // namespace pemsim
