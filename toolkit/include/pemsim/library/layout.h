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

template <class... Indices>
using Coord = Std::tuple<Indices...>;

template <class... Indices>
constexpr Coord<Indices...> MakeCoord(const Indices&... indices) {
  return Coord<Indices...>(indices...);
}

template <size_t index, size_t... deeper, class... Elements>
constexpr auto Get(const Std::tuple<Elements...>& tuple) {
  if constexpr (sizeof...(deeper) == 0) {
    return Std::get<index>(tuple);
  } else {
    return Get<deeper...>(Std::get<index>(tuple));
  }
}

}  // namespace AscendC

namespace pemsim {

template <class Shape>
constexpr int64_t VolumeOf(const Shape& shape) {
  if constexpr (AscendC::Std::is_tuple_v<Shape>) {
    return std::apply([](const auto&... lengths) { return (int64_t{1} * ... * VolumeOf(lengths)); }, shape);
  } else {
    return shape;
  }
}

}  // namespace pemsim

namespace AscendC {

// A single number in the place of a tuple is spread over it, the first dimension fastest.
template <size_t from = 0, class CoordType, class ShapeType, class StrideType>
constexpr int64_t Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  if constexpr (!Std::is_tuple_v<ShapeType>) {
    return int64_t{1} * coord * stride;
  } else if constexpr (from == Std::tuple_size_v<ShapeType>) {
    return 0;
  } else if constexpr (Std::is_tuple_v<CoordType>) {
    return Crd2Idx(Get<from>(coord), Get<from>(shape), Get<from>(stride)) +
           Crd2Idx<from + 1>(coord, shape, stride);
  } else {
    const int64_t length = pemsim::VolumeOf(Get<from>(shape));
    const int64_t here = from + 1 == Std::tuple_size_v<ShapeType> ? coord : coord % length;
    return Crd2Idx(here, Get<from>(shape), Get<from>(stride)) +
           Crd2Idx<from + 1>(coord / length, shape, stride);
  }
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

  template <class CoordType>
  constexpr int64_t operator()(const CoordType& coord) const {
    return Crd2Idx(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <class ShapeType, class StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

template <class CoordType, class ShapeType, class StrideType>
constexpr int64_t Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
  return layout(coord);
}

}  // namespace AscendC
