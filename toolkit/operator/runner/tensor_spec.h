// A tensor on the command line: parts between colons, in any order, such as x.bin:float16[8,2048].
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "pemsim/aclnn/values.h"
#include "toolkit/operator/runner/npy.h"

namespace pemsim {

// Functions here throw UserError.
struct TensorSpec {
  explicit TensorSpec(std::string_view text = "");

  // Reads the file, if any. A .npy file supplies whichever of the type and the shape is not set.
  void Load();
  // What Contents() will need. The type must be set by now.
  int64_t ByteSize() const;
  // The file's elements, the listed values, or random ones. The type must be set by now.
  HostArray Contents(std::mt19937_64& random) const;

  ge::DataType type = ge::DT_UNDEFINED;
  std::optional<gert::Shape> shape;
  ge::Format format = ge::FORMAT_ND;
  std::string file;
  std::vector<aclnn::Number> values;  // Repeated until the tensor is full.
  std::optional<std::pair<aclnn::Number, aclnn::Number>> range;
  HostArray loaded;
  bool states_type = false;  // Rather than taking the file's.
};

// Numbers between commas, with or without brackets round them. true is 1 and false is 0.
std::vector<aclnn::Number> ParseNumbers(std::string_view text);

}  // namespace pemsim
