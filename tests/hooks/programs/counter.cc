// A plug-in that counts what it sees, so that the counts can be held against the report's own. MISTAKE names
// one to make.
#include <cstdlib>
#include <cstring>

#include "pemsim/plugin.h"

namespace {

enum Metric : uint8_t { kInstructions, kBytes, kMisses, kFlagWaits, kBlocks, kOperations };

const PemsimHost* host = nullptr;

bool Is(const char* text, const char* wanted) { return text != nullptr && std::strcmp(text, wanted) == 0; }
void Add(Metric metric, PemsimSite site, int64_t value) {
  host->add(host, metric, site, static_cast<double>(value));
}

}  // namespace

uint32_t pemsimPluginInit(const PemsimHost* given, PemsimHooks* hooks) {
  host = given;
  const char* const names[] = {"seen_instructions", "seen_bytes",  "seen_misses",
                               "seen_flag_waits",   "seen_blocks", "seen_operations"};
  for (const char* name : names) host->declare_metric(host, name, "things", "What the plug-in counted");
  hooks->on_instruction = [](void*, const PemsimInstruction* seen) {
    Add(kOperations, seen->site, seen->operations);
  };
  hooks->on_scalar_total = [](void*, const PemsimScalarTotal* seen) {
    Add(kInstructions, seen->site, seen->count);
  };
  hooks->on_access = [](void*, const PemsimAccess* seen) {
    Add(kBytes, seen->site, Is(seen->space, "GM") ? seen->bytes : 0);
  };
  hooks->on_l2_access = [](void*, const PemsimCacheAccess* seen) {
    Add(kMisses, seen->site, 1 - seen->is_hit);
  };
  hooks->on_wait = [](void*, const PemsimWait* seen) {
    Add(kFlagWaits, seen->site, Is(seen->cause, "flag") ? seen->end - seen->start : 0);
  };
  hooks->on_block_end = [](void*, const PemsimBlock*) { Add(kBlocks, PEMSIM_WHOLE_LAUNCH, 1); };

  const char* mistake = std::getenv("MISTAKE");
  if (Is(mistake, "name")) host->declare_metric(host, "cycles", "", "");
  if (Is(mistake, "key")) host->config(host, "SOC.frequency");
  if (Is(mistake, "crash")) std::abort();
  return Is(mistake, "version") ? PEMSIM_PLUGIN_VERSION + 1 : PEMSIM_PLUGIN_VERSION;
}
