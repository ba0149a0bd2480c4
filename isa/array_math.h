// The arithmetic that Eigen does. Its source file is the only one that includes Eigen.
#pragma once

#include <cstdint>
#include <span>

namespace pemsim {

// The size must be a multiple of 64.
void ExpInPlace(std::span<float> values);
void LogInPlace(std::span<float> values);

// product (m x n) = left (m x k) times the transpose of right (n x k). All three are dense and row-major.
void MultiplyTransposed(float* product, const float* left, const float* right, int64_t m, int64_t n,
                        int64_t k);

}  // namespace pemsim
