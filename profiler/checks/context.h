// What the checks of one core share.
#pragma once

#include <string>
#include <vector>

#include "sim/probe.h"

namespace pemsim {

// "block 3 on vector core 3".
inline std::string CoreLabel(int64_t block, const CorePlace& place) {
  return "block " + std::to_string(block) + " on " + std::string(Name(place.kind)) + " core " +
         std::to_string(place.index);
}

struct CheckedCore {
  int32_t id;
  const CorePlace& place;
  bool auto_sync;
  std::vector<Finding>& findings;  // Of the whole launch.
  int64_t block = 0;

  std::string Label() const { return CoreLabel(block, place); }
};

}  // namespace pemsim
