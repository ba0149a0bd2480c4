// Tensors whose type carries a position and a layout.
#pragma once

#include "../ascendc/tensor.h"
#include "layout.h"

namespace pemsim {

template <class T, TPosition kPosition, class Layout>
class LaidOut {
 public:
  using LiteType = T;
  using LiteLayoutType = Layout;
  static constexpr TPosition tPos = kPosition;

  // NOLINTNEXTLINE(google-explicit-constructor)
  PEMSIM_INLINE constexpr LaidOut(const Layout& layout = {}) : layout_(layout) {}

  PEMSIM_INLINE Layout& GetLayout() { return layout_; }
  PEMSIM_INLINE const Layout& GetLayout() const { return layout_; }
  PEMSIM_INLINE void SetLayout(const Layout& layout) { layout_ = layout; }

 private:
  Layout layout_;
};

template <class T, TPosition kPosition, class Layout>
struct Identity<LaidOut<T, kPosition, Layout>> : Identity<T> {};

// A tensor of the element's own type, with the trait beside it.
template <class Tensor, class Trait>
class WithTrait : public Tensor {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  PEMSIM_INLINE WithTrait(const Tensor& tensor = {}) : Tensor(tensor) {}

  PEMSIM_INLINE const Trait& GetTensorTrait() const { return trait_; }
  PEMSIM_INLINE void SetTensorTrait(const Trait& trait) { trait_ = trait; }
  PEMSIM_INLINE auto GetLayout() const { return trait_.GetLayout(); }
  PEMSIM_INLINE auto GetShape() const { return trait_.GetLayout().GetShape(); }
  PEMSIM_INLINE auto GetStride() const { return trait_.GetLayout().GetStride(); }

 private:
  Trait trait_;
};

}  // namespace pemsim

namespace AscendC {

// Without a layout a trait only drops the shape, which costs nothing here, so it is the element type itself.
template <class T, TPosition pos = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
using TensorTrait = std::conditional_t<__is_same(LayoutType, Layout<Shape<>, Stride<>>), T,
                                       pemsim::LaidOut<T, pos, LayoutType>>;

template <class T>
struct is_layout : Std::false_type {};
template <class ShapeType, class StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};

template <class T>
struct is_tensorTrait : Std::bool_constant<!__is_same(T, pemsim::Given<T>)> {};

template <class T, TPosition pos, class LayoutType>
PEMSIM_INLINE constexpr auto MakeTensorTrait(const LayoutType& layout) {
  return pemsim::LaidOut<T, pos, LayoutType>(layout);
}

template <class T, TPosition pos, class LayoutType>
class LocalTensor<pemsim::LaidOut<T, pos, LayoutType>>
    : public pemsim::WithTrait<LocalTensor<T>, pemsim::LaidOut<T, pos, LayoutType>> {
  using Base = pemsim::WithTrait<LocalTensor<T>, pemsim::LaidOut<T, pos, LayoutType>>;

 public:
  using Base::Base;
  PEMSIM_INLINE explicit LocalTensor(const pemsim::Place& where) : Base(LocalTensor<T>(where)) {}
  PEMSIM_INLINE explicit LocalTensor(uint32_t addr)
      : Base(LocalTensor<T>(pos, addr, pemsim::VolumeOf(LayoutType().GetShape()))) {}
};

template <class T, TPosition pos, class LayoutType>
class GlobalTensor<pemsim::LaidOut<T, pos, LayoutType>>
    : public pemsim::WithTrait<GlobalTensor<T>, pemsim::LaidOut<T, pos, LayoutType>> {};

}  // namespace AscendC
