#include "profiler/checks/tile.h"

#include "isa/instruction.h"

namespace pemsim {
namespace {

std::optional<ByteRange> FirstShared(const Tile& tile, const ByteRange& run) {
  const int64_t row = tile.RowAfter(run.begin);
  if (row == tile.rows || tile.Row(row).begin >= run.end) return std::nullopt;
  return ByteRange{std::max(run.begin, tile.Row(row).begin), std::min(run.end, tile.Row(row).end)};
}

}  // namespace

Tile MakeTile(Address base, Bytes length, const Repetition& rows) {
  if (rows.count > 1 && rows.pitch > length) return {base, length, rows.count, rows.pitch};
  return {base, rows.pitch * (rows.count - 1) + length};
}

std::optional<ByteRange> FirstShared(const Tile& a, const Tile& b) {
  if (a.base >= b.End() || b.base >= a.End()) return std::nullopt;
  // If any rows of one pitch meet, so does the first row of the tile that starts later.
  if (a.pitch == b.pitch) return a.base <= b.base ? FirstShared(a, b.Row(0)) : FirstShared(b, a.Row(0));
  const Tile& fewer = a.rows < b.rows ? a : b;
  const Tile& more = a.rows < b.rows ? b : a;
  for (int64_t row = fewer.RowAfter(more.base); row < fewer.rows && fewer.Row(row).begin < more.End();
       ++row) {
    if (const std::optional<ByteRange> shared = FirstShared(more, fewer.Row(row))) return shared;
  }
  return std::nullopt;
}

bool IsPadding(const Tile& read, const Tile& write, const ByteRange& shared) {
  const ByteRange row = read.Row(read.RowAfter(shared.begin));
  const bool in_last_block = shared.end == row.end && shared.end - shared.begin < Bytes(kBlockBytes);
  const bool write_goes_on = write.Row(write.RowAfter(shared.begin)).end > shared.end;
  return read.length.count() % kBlockBytes == 0 && in_last_block && write_goes_on;
}

}  // namespace pemsim
