// The arithmetic that Eigen does. Its source file is the only one that includes Eigen.
#pragma once

#include <span>

namespace pemsim {

// The size must be a multiple of 64.
void ExpInPlace(std::span<float> values);
void LogInPlace(std::span<float> values);

}  // namespace pemsim
