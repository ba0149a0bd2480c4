// What only graphs use. Functions that take these are compiled and never called, so nothing is defined.
#pragma once

#include "op_def.h"
#include "pemsim/library/host_shape.h"

namespace ge {

class TensorDesc {
 public:
  Shape GetShape() const;
  Shape GetOriginShape() const;
  DataType GetDataType() const;
  Format GetFormat() const;
  Format GetOriginFormat() const;
  void SetShape(const Shape& shape);
  void SetDataType(DataType type);
};

class Tensor {
 public:
  const uint8_t* GetData() const;
  size_t GetSize() const;
  TensorDesc GetTensorDesc() const;
};

class Operator {
 public:
  std::string GetName() const;
  graphStatus GetName(AscendString& name) const;
  TensorDesc GetInputDesc(const std::string& name) const;
  TensorDesc GetInputDesc(uint32_t index) const;
  TensorDesc GetOutputDesc(const std::string& name) const;
  TensorDesc GetOutputDesc(uint32_t index) const;
  TensorDesc GetInputDescByName(const char* name) const;
  TensorDesc GetOutputDescByName(const char* name) const;
  graphStatus UpdateOutputDesc(const std::string& name, const TensorDesc& description);
  graphStatus GetInputConstData(const std::string& name, Tensor& data) const;
  template <class T>
  graphStatus GetAttr(const std::string& name, T& value) const;
};

}  // namespace ge

constexpr const char* FUNC_CHECK_SUPPORTED = "check_supported";

namespace optiling {

// It tells a graph which shapes the operator takes.
struct OpCheckFuncHelper {
  template <class... Arguments>
  explicit OpCheckFuncHelper(const Arguments&... /*arguments*/) {}
};

}  // namespace optiling
