// Runs a step of the build for the kinds of core at once.
#pragma once

#include <future>

#include "sim/names.h"

namespace pemsim {

// The vector pass's error wins, since the passes mostly fail alike.
template <class Step>
void ForEachKind(bool with_cube, const Step& step) {
  std::future<void> cube;
  if (with_cube) cube = std::async(std::launch::async, step, CoreKind::kCube);
  step(CoreKind::kVector);
  if (with_cube) cube.get();
}

}  // namespace pemsim
