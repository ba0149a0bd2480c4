// Values in scratch space, with operators that each issue one vector instruction, so that a call reads as its
// formula.
#pragma once

#include "strided.h"

namespace pemsim::library {

// An operator's result owns a piece of its pool. A copy only borrows it, so operands that are temporaries are
// overwritten in place and named ones are kept.
template <class T>
class Value {
 public:
  PEMSIM_INLINE explicit Value(Pool& pool) : pool_(&pool) {
    const uint32_t piece = pool.Take();
    address_ = pool.AddressOf(piece);
    owned_ = 1U << piece;
  }
  // A caller's tensor, which must not be read beyond its end.
  PEMSIM_INLINE Value(Pool& pool, const LocalTensor<T>& tensor)
      : pool_(&pool), address_(tensor.place.address), outside_(true) {}
  PEMSIM_INLINE Value(const Value& other)
      : pool_(other.pool_), address_(other.address_), outside_(other.outside_) {}
  PEMSIM_INLINE Value(Value&& other) noexcept
      : pool_(other.pool_), address_(other.address_), owned_(other.owned_), outside_(other.outside_) {
    other.owned_ = 0;
  }
  Value& operator=(const Value&) = delete;
  PEMSIM_INLINE Value& operator=(Value&& other) noexcept {
    Release();
    address_ = other.address_;
    owned_ = other.owned_;
    outside_ = other.outside_;
    other.owned_ = 0;
    return *this;
  }
  PEMSIM_INLINE ~Value() { Release(); }

  PEMSIM_INLINE Pool& pool() const { return *pool_; }
  PEMSIM_INLINE uint32_t address() const { return address_; }
  PEMSIM_INLINE LocalTensor<T> tensor() const { return TensorAt<T>(address_); }
  PEMSIM_INLINE Walk rows(uint32_t column = 0) const {
    return {address_ + BytesOf<T>(column), BytesOf<T>(pool_->pitch)};
  }
  PEMSIM_INLINE Walk spread() const { return {address_, kBlock, true}; }

  // The contents stay until the next value is made.
  PEMSIM_INLINE void Release() {
    pool_->idle |= owned_;
    owned_ = 0;
  }

  // Gives up this value for the result of an instruction on it.
  template <Opcode kOpcode, class Result = T>
  PEMSIM_INLINE Value<Result> Then(uint64_t src1 = 0, uint64_t argument = 0) {
    Release();
    Value<Result> result(*pool_);
    Run<kOpcode, Result, T>({result.address(), address_, src1, argument}, pool_->count());
    return result;
  }

  static PEMSIM_INLINE Value Filled(Pool& pool, T scalar) {
    Value result(pool);
    Run<Opcode::kVdup, T>({result.address_, 0, BitsOf(scalar)}, pool.count());
    return result;
  }

#define PEMSIM_BETWEEN_VALUES(function, opcode)           \
  friend PEMSIM_INLINE Value function(Value a, Value b) { \
    b.Release();                                          \
    return a.template Then<Opcode::opcode>(b.address_);   \
  }
#define PEMSIM_WITH_NUMBER(function, opcode, number)           \
  friend PEMSIM_INLINE Value function(Value a, T b) {          \
    return a.template Then<Opcode::opcode>(BitsOf<T>(number)); \
  }
#define PEMSIM_OF_VALUE(function, opcode, rounding)                                                 \
  friend PEMSIM_INLINE Value function(Value a) {                                                    \
    return a.template Then<Opcode::opcode>(0, static_cast<uint64_t>(AscendC::RoundMode::rounding)); \
  }
#define PEMSIM_COMPARISON(symbol, mode)                            \
  friend PEMSIM_INLINE Value<bool> operator symbol(Value a, T b) { \
    return a.Compared(AscendC::CMPMODE::mode, b);                  \
  }
  PEMSIM_BETWEEN_VALUES(operator+, kVadd)
  PEMSIM_BETWEEN_VALUES(operator-, kVsub)
  PEMSIM_BETWEEN_VALUES(operator*, kVmul)
  PEMSIM_BETWEEN_VALUES(operator/, kVdiv)
  PEMSIM_BETWEEN_VALUES(Max, kVmax)
  PEMSIM_BETWEEN_VALUES(Min, kVmin)
  PEMSIM_WITH_NUMBER(operator+, kVadds, b)
  PEMSIM_WITH_NUMBER(operator-, kVadds, -b)
  PEMSIM_WITH_NUMBER(operator*, kVmuls, b)
  PEMSIM_WITH_NUMBER(Max, kVmaxs, b)
  PEMSIM_WITH_NUMBER(Min, kVmins, b)
  PEMSIM_OF_VALUE(Abs, kVabs, CAST_NONE)
  PEMSIM_OF_VALUE(Exp, kVexp, CAST_NONE)
  PEMSIM_OF_VALUE(Ln, kVln, CAST_NONE)
  PEMSIM_OF_VALUE(Sqrt, kVsqrt, CAST_NONE)
  PEMSIM_OF_VALUE(Rint, kVconv, CAST_RINT)
  PEMSIM_OF_VALUE(Floor, kVconv, CAST_FLOOR)
  PEMSIM_OF_VALUE(Ceil, kVconv, CAST_CEIL)
  PEMSIM_OF_VALUE(Trunc, kVconv, CAST_TRUNC)
  PEMSIM_COMPARISON(<, LT)
  PEMSIM_COMPARISON(>, GT)
  PEMSIM_COMPARISON(==, EQ)
#undef PEMSIM_BETWEEN_VALUES
#undef PEMSIM_WITH_NUMBER
#undef PEMSIM_OF_VALUE
#undef PEMSIM_COMPARISON

  friend PEMSIM_INLINE Value operator-(Value a) { return a.template Then<Opcode::kVmuls>(BitsOf<T>(-1)); }
  friend PEMSIM_INLINE Value operator-(T a, Value b) { return -static_cast<Value&&>(b) + a; }
  friend PEMSIM_INLINE Value Square(Value a) { return a.template Then<Opcode::kVmul>(a.address_); }

  // A division, since a card's reciprocal instruction is coarse.
  friend PEMSIM_INLINE Value operator/(T a, Value b) {
    Value numerator = Filled(*b.pool_, a);
    return static_cast<Value&&>(numerator) / static_cast<Value&&>(b);
  }

  // The bits are taken by value so that their piece is free afterwards.
  // NOLINTBEGIN(performance-unnecessary-value-param)
  friend PEMSIM_INLINE Value Where(Value<bool> bits, Value chosen, Value other) {
    other.Release();
    return chosen.template Then<Opcode::kVsel>(other.address_, bits.address());
  }
  friend PEMSIM_INLINE Value Where(Value<bool> bits, Value chosen, T other) {
    return chosen.template Then<Opcode::kVselScalar>(BitsOf(other), bits.address());
  }
  friend PEMSIM_INLINE Value Where(Value<bool> bits, T chosen, Value other) {
    Value filled = Filled(*other.pool_, chosen);
    other.Release();
    return filled.template Then<Opcode::kVsel>(other.address_, bits.address());
  }
  // NOLINTEND(performance-unnecessary-value-param)

 private:
  // A comparison reads whole repeats, so it works on a copy of a caller's tensor.
  PEMSIM_INLINE Value<bool> Compared(AscendC::CMPMODE mode, T scalar) {
    if (pool_->cramped) RefuseForLackOfScratch();
    if (outside_) *this = Then<Opcode::kVmuls>(BitsOf<T>(1));
    Value<bool> bits(*pool_);
    constexpr uint32_t kMostLanes = 248 * kLanesOf<T>;  // The bits of 248 repeats end on a whole block.
    for (uint32_t first = 0; first < pool_->count(); first += kMostLanes) {
      AscendC::Compares(TensorAt<uint8_t>(bits.address() + first / 8), tensor()[first], scalar, mode,
                        RoundUp(Least(kMostLanes, pool_->count() - first), kLanesOf<T>));
    }
    AscendC::PipeBarrier<PIPE_V>();
    Release();
    return bits;
  }

  Pool* pool_;
  uint32_t address_;
  uint32_t owned_ = 0;
  bool outside_ = false;
};

// Hands a named value over to an operator, which may then overwrite it.
template <class T>
PEMSIM_INLINE Value<T>&& Last(Value<T>& value) {
  return static_cast<Value<T>&&>(value);
}

// Bytes and int4 convert only to and from half.
template <class T, class Other>
constexpr bool kNeedsHalf = sizeof(T) == 1 && !__is_same(Other, half);

template <class W, class T>
PEMSIM_INLINE Value<W> LoadCopy(Pool& pool, const LocalTensor<T>& src, uint32_t pitch) {
  Value<W> value(pool);
  if constexpr (kNeedsHalf<T, W>) {
    const Value<half> between = LoadCopy<half>(pool, src, pitch);
    Convert<W, half>(value.rows(), between.rows(), pool.rows, pool.columns);
  } else {
    Convert<W, T>(value.rows(), RowsOf(src, pitch), pool.rows, pool.columns);
  }
  return value;
}

// As lanes of W: in place if `src` already has the type and the pool's pitch.
template <class W = float, class T>
PEMSIM_INLINE Value<W> Load(Pool& pool, const LocalTensor<T>& src, uint32_t pitch) {
  if constexpr (__is_same(W, T)) {
    if (pool.rows == 1 || pitch == pool.pitch) return Value<W>(pool, src);
  }
  return LoadCopy<W>(pool, src, pitch);
}

template <class W = float, class T>
PEMSIM_INLINE Value<W> Load(Pool& pool, const LocalTensor<T>& src) {
  return Load<W>(pool, src, pool.pitch);
}

template <class T, class W>
PEMSIM_INLINE void Store(const LocalTensor<T>& dst, uint32_t pitch, const Value<W>& value) {
  Pool& pool = value.pool();
  if constexpr (kNeedsHalf<T, W>) {
    Store(dst, pitch, LoadCopy<half>(pool, value.tensor(), pool.pitch));
  } else if (!__is_same(T, W) || value.address() != dst.place.address) {
    Convert<T, W>(RowsOf(dst, pitch), value.rows(), pool.rows, pool.columns);
  }
}

template <class T, class W>
PEMSIM_INLINE void Store(const LocalTensor<T>& dst, const Value<W>& value) {
  Store(dst, value.pool().pitch, value);
}

// The type in which lanes of T are computed.
template <class T>
using Working = std::conditional_t<__is_integral(T), T, float>;

template <class T>
PEMSIM_INLINE Value<Working<T>> Operand(Pool& pool, const LocalTensor<T>& tensor, uint32_t first) {
  return Load<Working<T>>(pool, tensor[first]);
}

template <class T>
PEMSIM_INLINE Value<Working<T>> Operand(Pool& pool, const T& scalar, uint32_t /*first*/) {
  return Value<Working<T>>::Filled(pool, static_cast<Working<T>>(scalar));
}

// dst = formula(sources...) in each lane. A source is a tensor, which may be dst, or a scalar.
template <class T, class Formula, class... Sources>
PEMSIM_INLINE void Map(Need need, const Scratch& scratch, const LocalTensor<T>& dst, uint32_t count,
                       Formula formula, const Sources&... sources) {
  // A tiling that hands out all the UB that the platform reports leaves a single repeat.
  constexpr uint32_t kLeastLanes = kBlock / sizeof(T);
  ForEachPart<kLeastLanes>(need, scratch, count, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    if ((Apart(dst, count, sources, count) && ...)) pool.EndIn(dst[first]);
    Store(dst[first], formula(Operand(pool, sources, first)...));
  });
}

// first, first + step, ...: one block by the scalar unit, and then doubling.
template <class T>
PEMSIM_INLINE void Progression(const LocalTensor<T>& dst, T first, T step, uint32_t count) {
  const auto times = [&](uint32_t steps) PEMSIM_LAMBDA {
    return static_cast<Working<T>>(steps) * static_cast<Working<T>>(step);
  };
  uint32_t done = Least(count, ElementsIn<T>(kBlock));
  Handover<HardEvent::V_S>();
  for (uint32_t i = 0; i < done; ++i)
    Scalars(dst)[i] = static_cast<T>(static_cast<Working<T>>(first) + times(i));
  Handover<HardEvent::S_V>();
  for (; done < count; done *= 2)
    Run<Opcode::kVadds, T>({dst.GetPhyAddr(done), dst.GetPhyAddr(), BitsOf(static_cast<T>(times(done)))},
                           Least(done, count - done));
}

// The index of each lane, from `first`.
template <class T = float>
PEMSIM_INLINE Value<T> Indices(Pool& pool, uint32_t first = 0) {
  Value<T> indices(pool);
  Progression(indices.tensor(), static_cast<T>(first), T{1}, pool.count());
  return indices;
}

}  // namespace pemsim::library
