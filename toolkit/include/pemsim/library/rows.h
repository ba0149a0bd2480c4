// Working on a matrix some rows at a time: reducing each row, and combining rows with per-row or per-column
// values.
#pragma once

#include "softmax_tiling.h"
#include "value.h"

namespace pemsim::library {

// The rows in hand. A value of `tiles` has all their columns. A value of `per_row` has one block for each,
// filled with one number. Tensor parameters are whole matrices, and the methods find these rows in them.
class Rows {
 public:
  Pool tiles;
  Pool per_row;
  uint32_t first;
  uint32_t first_column;

  template <class W = float, class T>
  PEMSIM_INLINE Value<W> In(const LocalTensor<T>& src, uint32_t pitch) {
    return Load<W>(tiles, src[first * pitch + first_column], pitch);
  }
  template <class T, class W>
  PEMSIM_INLINE void Out(const LocalTensor<T>& dst, uint32_t pitch, const Value<W>& tile) {
    Store(dst[first * pitch + first_column], pitch, tile);
  }

  // From one block for each row.
  template <class T>
  PEMSIM_INLINE Value<float> InBlocks(const LocalTensor<T>& src) {
    return Load(per_row, src[first * ElementsIn<T>(kBlock)], ElementsIn<T>(kBlock));
  }
  template <class T>
  PEMSIM_INLINE void OutBlocks(const LocalTensor<T>& dst, const Value<float>& values) {
    constexpr uint32_t kLanes = ElementsIn<T>(kBlock);
    const Walk source = __is_same(T, float) ? values.rows() : values.spread();
    Convert<T, float>(RowsOf(dst[first * kLanes], kLanes), source, tiles.rows, kLanes);
  }

  // From one element for each row, `step` apart.
  template <class W = float, class T>
  PEMSIM_INLINE Value<W> InPacked(const LocalTensor<T>& src, uint32_t step = 1) {
    const LocalTensor<T> mine = src[first * step];
    Value<T> blocks = step == 1 && mine.GetPhyAddr() % kBlock == 0 && tiles.rows % 8 == 0
                          ? Spread(mine)
                          : SpreadByScalar(mine, step);
    if constexpr (__is_same(W, T)) {
      return blocks;
    } else {
      return LoadCopy<W>(per_row, blocks.tensor(), ElementsIn<T>(kBlock));
    }
  }
  template <class T>
  PEMSIM_INLINE void OutPacked(const LocalTensor<T>& dst, const Value<float>& values) {
    if constexpr (__is_same(T, float)) {
      Pack(dst[first], values);
    } else if constexpr (__is_same(T, half)) {
      const Value<half> narrow(per_row);
      Convert<half, float>({narrow.address(), kBlock}, values.spread(), tiles.rows, 1);
      Pack(dst[first], narrow);
    } else {
      // No vector instruction writes these types at any offset.
      Handover<HardEvent::V_S>();
      for (uint32_t row = 0; row < tiles.rows; ++row)
        Scalars(dst)[first + row] = static_cast<T>(Scalars(values.tensor())[row * 8]);
      Handover<HardEvent::S_V>();
    }
  }

  // NOLINTBEGIN(performance-unnecessary-value-param)
  template <Opcode kOpcode, class W>
  PEMSIM_INLINE Value<W> ByRow(Value<W> tile, const Value<W>& values) {
    return Combine<kOpcode>(tile, values.spread());
  }

  // With the same vector in every row.
  template <Opcode kOpcode, class W, class T>
  PEMSIM_INLINE Value<W> ByColumn(Value<W> tile, const LocalTensor<T>& vector) {
    if constexpr (__is_same(W, T)) {
      return Combine<kOpcode>(tile, RowsOf(vector[first_column], 0));
    } else {
      const Value<W> converted(tiles);
      Convert<W, T>(converted.rows(), RowsOf(vector[first_column], 0), 1, tiles.columns);
      return Combine<kOpcode>(tile, {converted.address()});
    }
  }

  // kVadd, kVmax, kVmin or kVmul over each row. Wide rows are first folded in half until one repeat holds
  // them.
  template <Opcode kOpcode>
  PEMSIM_INLINE Value<float> Reduce(Value<float> tile) {
    constexpr uint32_t kNarrow = kOpcode == Opcode::kVmul ? 8 : kFloatsPerRepeat;
    uint32_t width = tiles.columns;
    tile.Release();
    const Value<float> folded(tiles);
    uint32_t address = tile.address();
    for (const Walk& to = folded.rows(); width > kNarrow; address = folded.address()) {
      const uint32_t kept = RoundUp((width + 1) / 2, kNarrow);
      const uint32_t pairs = width - kept;
      if (address != folded.address() && pairs < kept) {
        const uint32_t unpaired = pairs / 8 * 8;
        Convert<float, float>(folded.rows(unpaired), tile.rows(unpaired), tiles.rows, kept - unpaired);
      }
      RunOverRows<kOpcode, float>(to, {address, to.pitch}, {address + kept * 4, to.pitch}, tiles.rows, pairs);
      width = kept;
    }
    return ReduceNarrow<kOpcode>(address, width);
  }
  PEMSIM_INLINE Value<float> Sum(Value<float> tile) { return Reduce<Opcode::kVadd>(Last(tile)); }
  PEMSIM_INLINE Value<float> Mean(Value<float> tile) {
    return Sum(Last(tile)) * (1.0F / static_cast<float>(tiles.columns));
  }
  // NOLINTEND(performance-unnecessary-value-param)

  // Over the first `width` columns of a tile at `address`: at most a repeat, or for kVmul a block.
  template <Opcode kOpcode>
  PEMSIM_INLINE Value<float> ReduceNarrow(uint32_t address, uint32_t width) {
    Value<float> packed(per_row);
    if constexpr (kOpcode == Opcode::kVmul) {
      // No instruction multiplies across lanes, so each lane is picked out in turn.
      packed.Release();
      packed = Value<float>::Filled(per_row, 1);
      for (uint32_t lane = 0; lane < width; ++lane) {
        const uint64_t bits[] = {uint64_t{1} << lane, 0};
        const Value<float> picked(per_row);
        ReduceRepeats<Opcode::kVcmax, float>(picked.address(), {address, tiles.pitch * 4}, bits);
        Run<Opcode::kVmul, float>({packed.address(), packed.address(), picked.address()}, tiles.rows);
      }
    } else {
      constexpr Opcode kWhole = kOpcode == Opcode::kVadd   ? Opcode::kVcadd
                                : kOpcode == Opcode::kVmax ? Opcode::kVcmax
                                                           : Opcode::kVcmin;
      ReduceRepeats<kWhole, float>(packed.address(), {address, tiles.pitch * 4}, width);
    }
    return Spread(packed.tensor());
  }

 private:
  template <Opcode kOpcode, class W>
  PEMSIM_INLINE Value<W> Combine(Value<W>& tile, const Walk& other) {
    tile.Release();
    Value<W> result(tiles);
    RunOverRows<kOpcode, W>(result.rows(), tile.rows(), other, tiles.rows, tiles.columns);
    return result;
  }

  // One packed result for each row.
  template <Opcode kOpcode, class T>
  PEMSIM_INLINE void ReduceRepeats(uint64_t dst, const Walk& src, const Mask& mask) {
    constexpr auto kLayout =
        static_cast<uint64_t>(kOpcode == Opcode::kVcadd ? ExtremeLayout{} : ExtremeLayout::kValue);
    const bool together = src.pitch / kBlock <= UINT8_MAX;
    const Strides strides = ReduceStrides(1, 1, together ? static_cast<int32_t>(src.pitch / kBlock) : 0);
    const uint32_t repeats = together ? tiles.rows : 1;
    for (uint32_t row = 0; row < tiles.rows; row += repeats)
      OverRepeats<kOpcode, T, T>({dst + BytesOf<T>(row), src.At<T>(row, 0), 0, kLayout}, mask, repeats,
                                 strides);
    AscendC::ResetMask();
    AscendC::PipeBarrier<PIPE_V>();
  }

  template <class T>
  PEMSIM_INLINE void Pack(const LocalTensor<T>& dst, const Value<T>& blocks) {
    ReduceRepeats<Opcode::kVcmax, T>(dst.GetPhyAddr(), blocks.spread(), 1);
  }

  template <class T>
  PEMSIM_INLINE Value<T> Spread(const LocalTensor<T>& packed) {
    Value<T> blocks(per_row);
    Brcb(blocks.tensor(), packed, static_cast<uint8_t>((tiles.rows + 7) / 8), {1, 8});
    AscendC::PipeBarrier<PIPE_V>();
    return blocks;
  }

  template <class T>
  PEMSIM_INLINE Value<T> SpreadByScalar(const LocalTensor<T>& src, uint32_t step) {
    const Value<T> packed(per_row);
    Handover<HardEvent::V_S>();
    for (uint32_t row = 0; row < tiles.rows; ++row) Scalars(packed.tensor())[row] = Scalars(src)[row * step];
    Handover<HardEvent::S_V>();
    return Spread(packed.tensor());
  }
};

struct Matrix {
  uint32_t rows;
  uint32_t pitch;
  uint32_t columns;
};

// Calls `step(rows)` on each group of whole rows that the scratch space holds at once.
template <class Step>
PEMSIM_INLINE void ForEachRows(Need need, const Scratch& given, const Matrix& matrix, Step step) {
  if (matrix.rows == 0 || matrix.columns == 0) return;
  const Scratch scratch =
      given.Claim(need.Bytes(1, matrix.pitch), need.Bytes(Least(matrix.rows, kMostRows), matrix.pitch));
  const uint32_t height = RowsThatFit(need, matrix.rows, matrix.pitch, scratch.bytes);
  const uint32_t tile_bytes = height * matrix.pitch * 4;
  for (uint32_t first = 0; first < matrix.rows; first += height) {
    const uint32_t count = Least(height, matrix.rows - first);
    Rows rows{{scratch.address, tile_bytes, (1U << need.tiles) - 1, count, matrix.pitch, matrix.columns},
              {scratch.address + need.tiles * tile_bytes, RoundUp(height * kBlock, kRepeatBytes),
               (1U << need.per_row) - 1, count, 8, 8},
              first,
              0};
    step(rows);
  }
}

// For calls that need no whole row at once: their space, and how many columns of a row it holds.
struct Segments {
  Scratch scratch;
  uint32_t width;

  PEMSIM_INLINE Segments(Need need, const Scratch& given, uint32_t rows, uint32_t columns)
      : scratch(given.Claim(need.Bytes(1, Least(RoundUp(columns, 16), kFloatsPerRepeat)),
                            need.Bytes(Least(rows, kMostRows), RoundUp(columns, 16)))),
        width(columns) {
    const uint32_t fits = (scratch.bytes - need.Bytes(1, 0)) / (need.tiles * 4);
    if (RoundUp(columns, 16) > fits) width = fits / kFloatsPerRepeat * kFloatsPerRepeat;
  }
};

// Tiles have a pitch that suits every type.
template <class Step>
PEMSIM_INLINE void ForEachTile(Need need, const Scratch& given, uint32_t height, uint32_t width, Step step) {
  if (height == 0 || width == 0) return;
  const Segments segments(need, given, height, width);
  for (uint32_t column = 0; column < width; column += segments.width) {
    const uint32_t columns = Least(segments.width, width - column);
    ForEachRows(need, segments.scratch, {height, RoundUp(columns, 16), columns},
                [&](Rows& rows) PEMSIM_LAMBDA {
                  rows.first_column = column;
                  step(rows);
                });
  }
}

}  // namespace pemsim::library
