// Which way a config key is relaxed, and why changing one may do nothing.
#pragma once

#include "config/keys.h"
#include "experiments/trials/case.h"
#include "experiments/trials/runner.h"

namespace pemsim {

// Twice or half its value, or as near as the key's range allows; a switch is flipped. Empty if the chip
// cannot be changed that way.
std::optional<Chip> Stepped(const Chip& chip, const Key& key, bool up);

// The ways that may make a chip faster: one for a latency or a rate, and both for a size.
std::vector<bool> RelaxingWays(const Key& key);

// The key of that name, as a config file or -P would find it. Null for one that is not modelled.
const Key* ModelledKey(const std::string& name);

// For a key whose change left the time of `base` as it was. It makes a few more trials to find out.
std::string WhyNoEffect(TrialRunner& runner, const Trial& base, const Key* key);

}  // namespace pemsim
