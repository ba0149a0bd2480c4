// Shapes and strides as tuples.
#pragma once

#include "../ascendc/standard.h"

namespace AscendC {

template <class... Lengths>
using Shape = Std::tuple<Lengths...>;
template <class... Steps>
using Stride = Std::tuple<Steps...>;

template <class... Lengths>
constexpr Shape<Lengths...> MakeShape(const Lengths&... lengths) {
  return Shape<Lengths...>(lengths...);
}

template <class... Steps>
constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
  return Stride<Steps...>(steps...);
}

template <class ShapeType, class StrideType>
class Layout {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : shape_(shape), stride_(stride) {}

  constexpr const Layout& layout() const { return *this; }
  constexpr const ShapeType& GetShape() const { return shape_; }
  constexpr const StrideType& GetStride() const { return stride_; }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <class ShapeType, class StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

}  // namespace AscendC
