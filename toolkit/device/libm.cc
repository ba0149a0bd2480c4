// Scalar maths for kernels, good to float precision. The scalar unit does square roots and rounding itself.
#include <stdint.h>

namespace {

constexpr double kLn2 = 0.693147180559945309417;
constexpr int kFractionBits = 52;
constexpr int kBias = 1023;

double PowerOfTwo(int64_t exponent) {
  return __builtin_bit_cast(double, (exponent + kBias) << kFractionBits);
}

}  // namespace

extern "C" {

double exp(double x) {
  if (!(x < 710)) return x * __builtin_inf();
  if (x < -746) return 0;
  const double twos = __builtin_rint(x / kLn2);
  const double rest = x - twos * kLn2;
  double sum = 1;
  for (int term = 12; term > 0; --term) sum = 1 + sum * rest / term;
  const auto exponent = static_cast<int64_t>(twos);
  return sum * PowerOfTwo(exponent / 2) * PowerOfTwo(exponent - exponent / 2);
}

double log(double x) {
  if (x == 0) return -__builtin_inf();
  if (!(x > 0)) return __builtin_nan("");
  if (x == __builtin_inf()) return x;
  constexpr int kLift = 64;
  if (x < PowerOfTwo(1 - kBias)) return log(x * PowerOfTwo(kLift)) - kLift * kLn2;
  // x = 2^twos * m with m near 1, and log m = 2 atanh((m - 1) / (m + 1)).
  const int64_t twos = (__builtin_bit_cast(int64_t, x * 0.75) >> kFractionBits) - kBias + 1;
  const double m = x * PowerOfTwo(-twos / 2) * PowerOfTwo(twos / 2 - twos);
  const double ratio = (m - 1) / (m + 1);
  double sum = 0;
  for (int term = 21; term > 0; term -= 2) sum = 1.0 / term + sum * ratio * ratio;
  return static_cast<double>(twos) * kLn2 + 2 * ratio * sum;
}

double pow(double base, double exponent) {
  if (exponent == 0 || base == 1) return 1;
  const bool whole = __builtin_rint(exponent) == exponent;
  if (base >= 0 || !whole) return exp(exponent * log(base));
  const bool odd = __builtin_rint(exponent / 2) != exponent / 2;
  return odd ? -pow(-base, exponent) : pow(-base, exponent);
}

float expf(float x) { return static_cast<float>(exp(double{x})); }
float logf(float x) { return static_cast<float>(log(double{x})); }
float powf(float base, float exponent) { return static_cast<float>(pow(double{base}, double{exponent})); }

}  // extern "C"
