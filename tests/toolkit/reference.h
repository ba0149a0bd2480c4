// Plain scalar views of an image of UB, for reference results.
#pragma once

#include <cstring>
#include <random>
#include <vector>

#include "isa/numbers.h"
#include "tests/kernels/cases.h"
#include "tests/support/rig.h"

namespace pemsim {

using ByteImage = std::vector<uint8_t>;

template <class T>
T Read(const ByteImage& image, size_t offset) {
  T value;
  std::memcpy(&value, &image.at(offset), sizeof value);
  return value;
}

template <class T>
void Write(ByteImage& image, size_t offset, T value) {
  std::memcpy(&image.at(offset), &value, sizeof value);
}

inline ByteImage RandomBytes(std::mt19937& random, size_t size) {
  ByteImage image(size);
  for (size_t offset = 0; offset < size; offset += 4) Write(image, offset, static_cast<uint32_t>(random()));
  return image;
}

// Runs a kernel whose first argument is the image, and returns what it leaves there.
template <class... Arguments>
ByteImage RunOnImage(Rig& rig, const std::string& kernel, const ByteImage& image,
                     const Arguments&... arguments) {
  rig.builds_report = false;
  const Address memory = rig.Upload(image);
  rig.Run(kernel, 1, memory, arguments...);
  ByteImage result = rig.Download<uint8_t>(memory, image.size());
  rig.device().memory().Free(memory);
  return result;
}

// The offset of the first difference, or -1.
inline int64_t Difference(const ByteImage& a, const ByteImage& b) {
  return a == b ? -1 : std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
}

}  // namespace pemsim
