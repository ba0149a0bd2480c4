#include "profiler/checks/access_index.h"

#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>

namespace pemsim {
namespace {

constexpr uint32_t kNoEntry = UINT32_MAX;
// A cell of contiguous accesses is this many bits wider than they are, which saves cells.
constexpr int kSpareBits = 2;
constexpr int kLeastBits = 5;

int BitsFor(int64_t size) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(size - 1))); }

struct Entry {
  Address base;
  Bytes length;
  int64_t rows;
  uint32_t source;
  uint32_t next;  // In its cell.
};

// Long enough to stand for the access.
uint64_t HashOf(const AccessIndex::Touch& touch) {
  size_t hash = 0;
  for (const int64_t field :
       {static_cast<int64_t>(touch.tile.base.value()), touch.tile.length.count(), touch.tile.rows,
        touch.tile.pitch.count(), int64_t{touch.source} * 2 + static_cast<int64_t>(touch.direction)})
    boost::hash_combine(hash, field);
  return hash;
}

// Which grid a tile belongs in. It has at most 2^row_bits rows of 2^length_bits bytes.
struct Shape {
  explicit Shape(const Tile& tile)
      : pitch(tile.pitch.count()),
        row_bits(BitsFor(tile.rows)),
        length_bits(std::max(BitsFor(tile.length.count()), kLeastBits)) {}
  bool operator==(const Shape&) const = default;

  int64_t pitch;
  int row_bits;
  int length_bits;
};

// Sees an allocation as a matrix of its shape's pitch. A tile is in the cell that holds its first byte.
class Grid {
 public:
  Grid(Address origin, const Shape& shape) : origin_(origin), shape_(shape) {}

  const Shape& shape() const { return shape_; }
  Tile TileOf(const Entry& entry) const {
    return {entry.base, entry.length, entry.rows, Bytes(shape_.pitch)};
  }

  // The first entry of the tile's cell.
  uint32_t& CellFor(const Tile& tile) {
    hull_ = {std::min(hull_.begin, tile.base), std::max(hull_.end, tile.End())};
    const int64_t offset = (tile.base - origin_).count();
    const int64_t key = shape_.pitch == 0 ? offset >> (shape_.length_bits + kSpareBits)
                                          : KeyOf(offset / shape_.pitch >> shape_.row_bits,
                                                  offset % shape_.pitch >> shape_.length_bits);
    return cells_.try_emplace(key, kNoEntry).first->second;
  }

  void AllCells(std::vector<uint32_t>& found) const {
    for (const auto& [key, first] : cells_) found.push_back(first);
  }

  // Appends the first entry of each cell whose tiles may meet `tile`, some of them more than once.
  void CellsNear(const Tile& tile, std::vector<uint32_t>& found) const {
    if (!hull_.Meets({tile.base, tile.End()})) return;
    if (tile.rows == 1 || tile.pitch.count() == shape_.pitch) return Search(tile, found);
    if (tile.rows > std::ssize(cells_)) return AllCells(found);
    for (int64_t row = 0; row < tile.rows; ++row) Search({tile.Row(row).begin, tile.length}, found);
  }

 private:
  // Both ends are in it.
  struct Interval {
    int64_t first;
    int64_t last;

    Interval Cells(int bits) const { return {std::max<int64_t>(first, 0) >> bits, last >> bits}; }
    int64_t size() const { return last - first + 1; }
  };

  int64_t KeyOf(int64_t row, int64_t column) const {
    return row * ((shape_.pitch >> shape_.length_bits) + 1) + column;
  }

  // For a tile of one row, or of the grid's pitch. It works out where the tiles that meet it can start.
  void Search(const Tile& tile, std::vector<uint32_t>& found) const {
    const int64_t offset = (tile.base - origin_).count();
    const int64_t reach = (int64_t{1} << shape_.length_bits) - 1;
    const int64_t pitch = shape_.pitch;
    if (pitch == 0) {
      const Interval bytes{offset - reach, offset + tile.length.count() - 1};
      return Gather({0, 0}, bytes.Cells(shape_.length_bits + kSpareBits), found);
    }
    const Interval rows{offset / pitch - (int64_t{1} << shape_.row_bits) + 1, offset / pitch + tile.rows - 1};
    const Interval columns{offset % pitch - reach, offset % pitch + tile.length.count() - 1};
    const auto gather = [&](const Interval& some_rows, const Interval& some_columns) {
      Gather(some_rows.Cells(shape_.row_bits), some_columns.Cells(shape_.length_bits), found);
    };
    if (columns.size() >= pitch)
      return gather({rows.first - 1, (tile.End() - origin_).count() / pitch}, {0, pitch - 1});
    gather(rows, {columns.first, std::min(columns.last, pitch - 1)});
    // A row may run on into the next row of the matrix.
    if (columns.first < 0) gather({rows.first - 1, rows.last - 1}, {columns.first + pitch, pitch - 1});
    if (columns.last >= pitch) gather({rows.first + 1, rows.last + 1}, {0, columns.last - pitch});
  }

  void Gather(const Interval& rows, const Interval& columns, std::vector<uint32_t>& found) const {
    if (rows.size() * columns.size() > std::ssize(cells_)) return AllCells(found);
    for (int64_t row = rows.first; row <= rows.last; ++row) {
      for (int64_t column = columns.first; column <= columns.last; ++column) {
        const auto cell = cells_.find(KeyOf(row, column));
        if (cell != cells_.end() && (found.empty() || found.back() != cell->second))
          found.push_back(cell->second);
      }
    }
  }

  Address origin_;
  Shape shape_;
  ByteRange hull_{Address(UINT64_MAX), Address()};
  boost::unordered_flat_map<int64_t, uint32_t> cells_;
};

}  // namespace

struct AccessIndex::State {
  std::map<Address, std::array<std::vector<Grid>, 2>> grids;  // By allocation and Direction.
  std::deque<Entry> entries;
  boost::unordered_flat_map<uint64_t, uint32_t> numbers;  // By HashOf.
  std::vector<uint32_t> cells;
  std::vector<Conflict> conflicts;

  void Search(const Grid& grid, Direction direction, const Touch& touch) {
    cells.clear();
    grid.CellsNear(touch.tile, cells);
    std::ranges::sort(cells);
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    for (uint32_t number : cells) {
      for (; number != kNoEntry; number = entries[number].next) {
        if (entries[number].source == touch.source) continue;
        const Tile tile = grid.TileOf(entries[number]);
        if (const std::optional<ByteRange> shared = FirstShared(tile, touch.tile))
          conflicts.push_back({number, tile, direction, *shared});
      }
    }
  }
};

AccessIndex::AccessIndex() : state_(std::make_unique<State>()) {}
AccessIndex::AccessIndex(AccessIndex&&) noexcept = default;
AccessIndex& AccessIndex::operator=(AccessIndex&&) noexcept = default;
AccessIndex::~AccessIndex() = default;

bool AccessIndex::empty() const { return state_->entries.empty(); }

uint32_t AccessIndex::Add(const Touch& touch) {
  const Tile& tile = touch.tile;
  std::deque<Entry>& entries = state_->entries;
  const auto [same, is_new] =
      state_->numbers.try_emplace(HashOf(touch), static_cast<uint32_t>(entries.size()));
  if (!is_new) return same->second;
  const Shape shape(tile);
  std::vector<Grid>& grids = state_->grids[touch.allocation][Index(touch.direction)];
  const auto known = std::ranges::find(grids, shape, &Grid::shape);
  Grid& grid = known != grids.end() ? *known : grids.emplace_back(touch.allocation, shape);
  uint32_t& first = grid.CellFor(tile);
  entries.push_back({tile.base, tile.length, tile.rows, touch.source, first});
  return first = static_cast<uint32_t>(entries.size() - 1);
}

const std::vector<AccessIndex::Conflict>& AccessIndex::ConflictsWith(const Touch& touch) {
  state_->conflicts.clear();
  const auto found = state_->grids.find(touch.allocation);
  if (found == state_->grids.end()) return state_->conflicts;
  for (const Direction direction : {Direction::kWrite, Direction::kRead}) {
    if (direction == Direction::kRead && touch.direction == Direction::kRead) break;
    for (const Grid& grid : found->second[Index(direction)]) state_->Search(grid, direction, touch);
  }
  return state_->conflicts;
}

void AccessIndex::ForEach(const std::function<void(uint32_t, const Touch&)>& visit) const {
  for (const auto& [allocation, by_direction] : state_->grids) {
    for (const Direction direction : {Direction::kWrite, Direction::kRead}) {
      for (const Grid& grid : by_direction[Index(direction)]) {
        std::vector<uint32_t> cells;
        grid.AllCells(cells);
        std::ranges::sort(cells);
        for (uint32_t number : cells) {
          for (; number != kNoEntry; number = state_->entries[number].next) {
            const Entry& entry = state_->entries[number];
            visit(number, {allocation, grid.TileOf(entry), direction, entry.source});
          }
        }
      }
    }
  }
}

}  // namespace pemsim
