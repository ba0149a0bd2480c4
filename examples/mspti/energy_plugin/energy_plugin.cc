// A plug-in that estimates each line's dynamic energy, and the energy that leaks while the launch lasts.
// The coefficients are round guesses for a 7 nm chip, not measurements: use the result to compare kernels.
#include <cstring>

#include "pemsim/plugin.h"

namespace {

// In picojoules.
constexpr double kScalarInstruction = 10;
constexpr double kPipeInstruction = 30;
constexpr double kVectorOperation = 1;
constexpr double kCubeOperation = 0.3;
constexpr double kBufferByte = 0.5;
constexpr double kL2Byte = 5;
constexpr double kHbmByte = 30;
constexpr double kLeakedWatts = 60;

const PemsimHost* host = nullptr;
int32_t dynamic_energy = 0;
int32_t static_energy = 0;
double line_bytes = 0;
double megahertz = 0;

void Charge(PemsimSite site, double picojoules) { host->add(host, dynamic_energy, site, picojoules / 1e3); }

void OnInstruction(void* /*state*/, const PemsimInstruction* instruction) {
  const double each = std::strcmp(instruction->pipe, "CUBE") == 0 ? kCubeOperation : kVectorOperation;
  Charge(instruction->site, kPipeInstruction + each * static_cast<double>(instruction->operations));
}

void OnAccess(void* /*state*/, const PemsimAccess* access) {
  const double each = std::strcmp(access->space, "GM") == 0 ? kL2Byte : kBufferByte;
  Charge(access->site, each * static_cast<double>(access->bytes));
}

// A line that is missed comes from HBM, or if it is written goes there in the end.
void OnL2Access(void* /*state*/, const PemsimCacheAccess* access) {
  if (access->is_hit == 0) Charge(access->site, kHbmByte * line_bytes);
}

void OnScalarTotal(void* /*state*/, const PemsimScalarTotal* total) {
  Charge(total->site, kScalarInstruction * static_cast<double>(total->count));
}

void OnLaunchEnd(void* /*state*/, const PemsimLaunch* launch) {
  const double nanoseconds = static_cast<double>(launch->cycles) * 1e3 / megahertz;
  host->add(host, static_energy, PEMSIM_WHOLE_LAUNCH, kLeakedWatts * nanoseconds);
}

}  // namespace

uint32_t pemsimPluginInit(const PemsimHost* given, PemsimHooks* hooks) {
  host = given;
  dynamic_energy =
      host->declare_metric(host, "energy_nj", "nJ", "Estimated energy of instructions and their data");
  static_energy =
      host->declare_metric(host, "leakage_nj", "nJ", "Estimated energy that leaks during the launch");
  line_bytes = host->config(host, "L2CACHE.cache_line_size");
  megahertz = host->config(host, "SOC.frequency_mhz");
  hooks->on_instruction = OnInstruction;
  hooks->on_access = OnAccess;
  hooks->on_l2_access = OnL2Access;
  hooks->on_scalar_total = OnScalarTotal;
  hooks->on_launch_end = OnLaunchEnd;
  return PEMSIM_PLUGIN_VERSION;
}
