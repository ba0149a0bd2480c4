// The shape in which the race checks see an access to global memory.
#pragma once

#include <algorithm>
#include <optional>

#include "profiler/checks/overlap.h"

namespace pemsim {

// Rows of one length, with gaps between them. With one row, the pitch is 0.
struct Tile {
  Address base;
  Bytes length;
  int64_t rows = 1;
  Bytes pitch;

  Address End() const { return base + pitch * (rows - 1) + length; }
  ByteRange Row(int64_t row) const { return {base + pitch * row, base + pitch * row + length}; }
  // The first row that ends after `address`, or `rows`.
  int64_t RowAfter(Address address) const {
    if (address < base + length) return 0;
    return rows == 1 ? 1 : std::min(rows, (address - base - length).count() / pitch.count() + 1);
  }

  bool operator==(const Tile&) const = default;
};

// Rows that touch or overlap become one.
Tile MakeTile(Address base, Bytes length, const Repetition& rows);

// Calls `visit(tile)` for tiles that together hold the bytes which the access is sure to touch.
template <class Visit>
void ForEachTile(const Access& whole, Visit visit) {
  const Access access = SurePart(whole);
  const Tile inner = MakeTile(access.base, access.length, access.inner);
  if (inner.rows == 1) return visit(MakeTile(inner.base, inner.length, access.outer));
  const bool along_inner = access.inner.count >= access.outer.count;
  const Repetition& across = along_inner ? access.outer : access.inner;
  for (int64_t i = 0; i < across.count; ++i)
    visit(MakeTile(access.base + across.pitch * i, access.length, along_inner ? access.inner : access.outer));
}

// The first run of bytes that both hold. It takes constant time unless their pitches differ.
std::optional<ByteRange> FirstShared(const Tile& a, const Tile& b);

// Calls `visit(range)` for every run of bytes that both hold, in order.
template <class Visit>
void ForEachShared(const Tile& a, const Tile& b, Visit visit) {
  for (int64_t i = a.RowAfter(b.base); i < a.rows && a.Row(i).begin < b.End(); ++i) {
    const ByteRange row = a.Row(i);
    for (int64_t j = b.RowAfter(row.begin); j < b.rows && b.Row(j).begin < row.end; ++j)
      visit(ByteRange{std::max(row.begin, b.Row(j).begin), std::min(row.end, b.Row(j).end)});
  }
}

// Whether `shared` is only what a read gains by rounding up to whole blocks, where a neighbour's data begins.
bool IsPadding(const Tile& read, const Tile& write, const ByteRange& shared);

}  // namespace pemsim
