// Where a library call keeps its intermediate values, and the two forms in which each call is declared.
#pragma once

#include "../ascendc/pipe.h"
#include "../ascendc/vector_compare.h"
#include "../ascendc/vector_gather.h"
#include "../ascendc/vector_logic.h"
#include "../ascendc/vector_reduce.h"
#include "scratch_sizes.h"

#define PEMSIM_LAMBDA __attribute__((always_inline))

// A call does nothing on a cube core. `scratch` is in scope in the body.
#define PEMSIM_LIBRARY_BODY(buffer, ...)                       \
  {                                                            \
    if ASCEND_IS_AIV {                                         \
      namespace library = pemsim::library;                     \
      [[maybe_unused]] const library::Scratch scratch{buffer}; \
      __VA_ARGS__;                                             \
    }                                                          \
  }

// The same for a call that isa/rules.def lists under `Name`. Its elements are of type T.
#define PEMSIM_CHECKED_BODY(Name, buffer, ...) \
  PEMSIM_LIBRARY_BODY(buffer, library::BeginCall<pemsim::LibraryCall::k##Name, T>(scratch); __VA_ARGS__)

// Defines a call without sharedTmpBuffer, and with it between the parameters `Before` and `After`.
#define PEMSIM_LIBRARY_CALL(Types, Name, Before, After, ...)                                  \
  template <PEMSIM_UNPAREN Types>                                                             \
  PEMSIM_INLINE void Name(PEMSIM_UNPAREN Before, const LocalTensor<uint8_t>& sharedTmpBuffer, \
                          PEMSIM_UNPAREN After)                                               \
      PEMSIM_CHECKED_BODY(Name, sharedTmpBuffer, __VA_ARGS__) template <PEMSIM_UNPAREN Types> \
      PEMSIM_INLINE void Name(PEMSIM_UNPAREN Before, PEMSIM_UNPAREN After)                    \
          PEMSIM_CHECKED_BODY(Name, , __VA_ARGS__)

// The same where the last parameter, `count`, may be left out to mean all of the tensor `whole`.
#define PEMSIM_COUNTED_CALL(Types, Name, Operands, whole, ...)                         \
  PEMSIM_LIBRARY_CALL(Types, Name, Operands, (uint32_t count = pemsim::library::kAll), \
                      count = count == library::kAll ? whole.GetSize() : count;        \
                      __VA_ARGS__)

namespace pemsim::library {

using AscendC::LocalTensor;

constexpr uint32_t kAll = UINT32_MAX;

template <class T>
PEMSIM_INLINE LocalTensor<T> TensorAt(uint32_t address) {
  return LocalTensor<T>(Place{address, UbBytes() - address, TPosition::VECCALC, 0});
}

PEMSIM_INLINE void RefuseForLackOfScratch() {
  Unsupported(
      "this library call has too little temporary space. Pass a sharedTmpBuffer as large as its "
      "Get...TmpSize function asks for, or leave that much UB free");
}

class Scratch {
 public:
  Scratch() = default;
  PEMSIM_INLINE Scratch(uint32_t start, uint32_t size) : address(start), bytes(size) {}
  PEMSIM_INLINE explicit Scratch(const LocalTensor<uint8_t>& buffer)
      : Scratch(buffer.place.address, buffer.place.bytes) {}

  PEMSIM_INLINE bool CanClaim(uint32_t least) const {
    return bytes >= least || next_address[static_cast<int>(Hardware::UB)] + least <= UbBytes();
  }

  // The caller's buffer if it holds `least` bytes, and otherwise up to `wanted` from the top of the free UB.
  // Programs size their buffers for another implementation, which may need less.
  PEMSIM_INLINE Scratch Claim(uint32_t least, uint32_t wanted) const {
    if (bytes >= least) return *this;
    Require<Rule::kSmallScratch>(least);
    if (!CanClaim(least)) RefuseForLackOfScratch();
    const uint32_t used = next_address[static_cast<int>(Hardware::UB)];
    // Without InitBuffer, nothing tells which part of UB is free.
    const uint32_t size = WholeBlocks(used == 0 ? least : Least(wanted, UbBytes() - used));
    return {UbBytes() - size, size};
  }

  uint32_t address = 0;
  uint32_t bytes = 0;
};

template <LibraryCall kCall, class T>
PEMSIM_INLINE void BeginCall(const Scratch& scratch) {
  constexpr auto kRow = static_cast<uint32_t>(kCall);
  Note<NoteKind::kLibraryCall, Pack<8>(kRow, TypeOf<T>())>(scratch.address, scratch.bytes);
  if constexpr ((kLibraryTraits[kRow] & kUsesReservedUb) != 0) UseReservedUb();
}

// Has the overlap of a call's destination and a source checked. A scalar is no source.
template <class T, class U>
PEMSIM_INLINE void CheckTensors(const LocalTensor<T>& dst, uint32_t dst_count, const LocalTensor<U>& src,
                                uint32_t src_count) {
  Note<NoteKind::kLibraryTensors, Pack<8>(TypeOf<T>(), TypeOf<U>())>(dst.place.address, dst_count,
                                                                     src.place.address, src_count);
}
template <class T, class Scalar, If<!__is_class(Scalar)> = 0>
PEMSIM_INLINE void CheckTensors(const LocalTensor<T>& /*dst*/, uint32_t /*dst_count*/, Scalar /*src*/,
                                uint32_t /*src_count*/) {}

// For a call that works lane by lane.
template <class T, class... Sources>
PEMSIM_INLINE void CheckLanes(uint32_t count, const LocalTensor<T>& dst, const Sources&... sources) {
  (CheckTensors(dst, count, sources, count), ...);
}

// Equal pieces of scratch space, each for a value of `rows` rows. Once inlined, the compiler does the
// allocating.
struct Pool {
  uint32_t base;
  uint32_t stride;
  uint32_t idle;  // A bit for each piece.
  uint32_t rows;
  uint32_t pitch;  // In elements, like `columns`.
  uint32_t columns;
  uint32_t result = kAll;  // If set, the first piece lies there. Most formulas end in that piece.
  bool cramped = false;    // There is no room to read a whole repeat from each piece.

  PEMSIM_INLINE uint32_t AddressOf(uint32_t piece) const {
    return piece == 0 && result != kAll ? result : base + piece * stride;
  }

  // Lets values be computed in `dst`, which saves copying the last one there. It must have the pool's pitch,
  // and hold nothing that is still needed.
  template <class T>
  PEMSIM_INLINE void EndIn(const LocalTensor<T>& dst) {
    if (sizeof(T) == 4 && count() % kFloatsPerRepeat == 0 && (rows == 1 || pitch == columns))
      result = dst.place.address;
  }

  PEMSIM_INLINE uint32_t count() const { return (rows - 1) * pitch + columns; }

  PEMSIM_INLINE uint32_t Take() {
    if (idle == 0) Unsupported("a library call needs more intermediate values than it declares");
    const uint32_t piece = __builtin_ctz(idle);
    idle &= ~(1U << piece);
    return piece;
  }
};

template <class T, class U>
PEMSIM_INLINE bool Apart(const LocalTensor<T>& a, uint32_t a_count, const LocalTensor<U>& b,
                         uint32_t b_count) {
  return a.place.address + BytesOf<T>(a_count) <= b.place.address ||
         b.place.address + BytesOf<U>(b_count) <= a.place.address;
}
template <class T, class Scalar>
PEMSIM_INLINE bool Apart(const LocalTensor<T>& /*a*/, uint32_t /*a_count*/, const Scalar& /*b*/,
                         uint32_t /*b_count*/) {
  return true;
}

// Calls `step(pool, first)` on each part of `count` elements that the scratch space holds at once.
// Parts are whole repeats, or multiples of `kLeastLanes` if no repeat fits.
template <uint32_t kLeastLanes = kFloatsPerRepeat, class Step>
PEMSIM_INLINE void ForEachPart(Need need, const Scratch& given, uint32_t count, Step step) {
  const uint32_t unit = given.CanClaim(need.Bytes(1)) ? kFloatsPerRepeat : kLeastLanes;
  const uint32_t least = need.tiles * unit * 4;
  const Scratch scratch = given.Claim(least, need.Bytes(count));
  const uint32_t lanes = Least(scratch.bytes / least * unit, RoundUp(count, kFloatsPerRepeat));
  for (uint32_t first = 0; first < count; first += lanes) {
    Pool pool{scratch.address, lanes * 4, (1U << need.tiles) - 1, 1, lanes, Least(lanes, count - first)};
    pool.cramped = unit < kFloatsPerRepeat;
    step(pool, first);
  }
}

}  // namespace pemsim::library
