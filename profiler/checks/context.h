// What the checks of one core share.
#pragma once

#include <string>
#include <vector>

#include "sim/probe.h"

namespace pemsim {

struct CheckedCore {
  int32_t id;
  CorePlace place;
  bool auto_sync;
  std::vector<Finding>& findings;  // Of the whole launch.
  int64_t block = 0;

  // "block 3 on vector core 3".
  std::string Label() const {
    return "block " + std::to_string(block) + " on " + std::string(Name(place.kind)) + " core " +
           std::to_string(place.index);
  }
};

}  // namespace pemsim
