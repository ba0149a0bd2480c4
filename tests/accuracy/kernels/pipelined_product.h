// A matrix product on the basic API, with two buffers for each operand in L1 and in L0, and unit flags.
#pragma once

#include "common.h"

enum class Storage : uint8_t { kRowMajor, kColumnMajor, kFractals };

// A is row-major. `depth_a` and `depth_b` are what one copy brings along K, and multiples of `depth`.
struct Product {
  uint32_t m, n, k;
  uint32_t tile_m, tile_n, depth, depth_a, depth_b;
  Storage storage_b;
  bool staggers;  // Each core starts K at a chunk of its own. The depths must be equal.
  bool loads_3d;
};

// Its corner in C. A walk gives a core's tiles by number, and one below the matrix after the last.
struct Corner {
  uint32_t row, column;
};

// Brings the chunks of A, or B, into L1 in the order of their use.
template <class T, bool kIsA, class Walk>
class Feeder {
 public:
  static constexpr int32_t kFirstFlag = kIsA ? 0 : 2;
  static constexpr uint32_t kC0 = 32 / sizeof(T);

  __aicore__ PEMSIM_INLINE Feeder(const Product& product, const Walk& walk, GM_ADDR matrix, uint32_t address)
      : product_(product),
        walk_(walk),
        matrix_(Global<T>(matrix)),
        address_(address),
        depth_(kIsA ? product.depth_a : product.depth_b),
        side_(kIsA ? product.tile_m : product.tile_n),
        first_k_(product.staggers ? GetBlockIdx() * depth_ % product.k : 0),
        corner_(walk(0)) {}

  __aicore__ PEMSIM_INLINE uint32_t End() const { return Place(2); }
  __aicore__ PEMSIM_INLINE uint32_t Place(int32_t slot) const {
    return address_ + slot * side_ * depth_ * sizeof(T);
  }

  __aicore__ PEMSIM_INLINE void FetchNext() {
    if (corner_.row >= product_.m) return;
    const uint32_t k = first_k_ + done_;
    Copy(Local<T>(Place(slot_), TPosition::A1), k < product_.k ? k : k - product_.k);
    SetFlag<HardEvent::MTE2_MTE1>(kFirstFlag + slot_);
    slot_ ^= 1;
    done_ += depth_;
    if (done_ < product_.k) return;
    done_ = 0;
    corner_ = walk_(++tile_);
  }

 private:
  __aicore__ PEMSIM_INLINE void Copy(const LocalTensor<T>& to, uint32_t k) const {
    const uint32_t first = kIsA ? corner_.row : corner_.column;
    const uint32_t length = Smaller(side_, (kIsA ? product_.m : product_.n) - first);
    if (kIsA || product_.storage_b == Storage::kColumnMajor) {
      DataCopy(to, matrix_[uint64_t{first} * product_.k + k],
               Nd2NzParams(1, length, depth_, 0, product_.k, side_, 1, 0));
    } else if (product_.storage_b == Storage::kRowMajor) {
      DataCopy(to, matrix_[uint64_t{k} * product_.n + first],
               Nd2NzParams(1, depth_, length, 0, product_.n, depth_, 1, 0));
    } else {
      DataCopy(to, matrix_[uint64_t{first} * product_.k + k * kC0],
               DataCopyParams(length / kC0, depth_, product_.k - depth_, 0));
    }
  }

  const Product& product_;
  const Walk& walk_;
  GlobalTensor<T> matrix_;
  uint32_t address_, depth_, side_, first_k_;
  Corner corner_;
  uint32_t tile_ = 0, done_ = 0;
  int32_t slot_ = 0;
};

// Where MTE1 is in a feeder's chunks.
template <class Feed>
struct Reader {
  Feed feed;
  uint32_t chunk_depth;
  uint32_t k = 0;
  int32_t slot = 0;

  __aicore__ PEMSIM_INLINE uint32_t Open() const {
    if (k == 0) WaitFlag<HardEvent::MTE2_MTE1>(Feed::kFirstFlag + slot);
    return feed.Place(slot);
  }

  __aicore__ PEMSIM_INLINE void Advance(uint32_t depth) {
    k += depth;
    if (k < chunk_depth) return;
    Pass<HardEvent::MTE1_MTE2>(Feed::kFirstFlag + slot);
    feed.FetchNext();
    k = 0;
    slot ^= 1;
  }
};

template <class T>
__aicore__ PEMSIM_INLINE void LoadLeft(const Product& product, uint32_t to, uint32_t chunk, uint32_t k,
                                       uint32_t rows) {
  const auto source = Local<T>(chunk + k * product.tile_m * sizeof(T), TPosition::A1);
  const auto block = Local<T>(to, TPosition::A2);
  if (product.loads_3d) {
    LoadData3DParamsV2<T> window;
    window.l1H = 1;
    window.l1W = product.tile_m;
    window.channelSize = window.kExtension = product.depth;
    window.mExtension = rows;
    return LoadData(block, source, window);
  }
  const LoadData2DParams line(0, product.depth * sizeof(T) / 32, product.tile_m / 16, 0, 0, false, 0);
  for (uint32_t row = 0; row < rows; row += 16)
    LoadData(block[row * product.depth], source[row * 32 / sizeof(T)], line);
}

template <class T>
__aicore__ PEMSIM_INLINE void LoadRight(const Product& product, uint32_t to, uint32_t chunk, uint32_t k,
                                        uint32_t columns) {
  constexpr uint32_t kC0 = 32 / sizeof(T);
  const bool transposes = product.storage_b != Storage::kColumnMajor;
  const LoadData2DParams line(0, columns / 16, transposes ? product.depth_b / 16 : 1, 0, 0, transposes, 0);
  for (uint32_t done = 0; done < product.depth; done += kC0) {
    LoadData(Local<T>(to, TPosition::B2)[done * columns],
             Local<T>(chunk, TPosition::B1)[(k + done) * (transposes ? kC0 : product.tile_n)], line);
  }
}

// Calls `written` after each tile's Fixpipe has been issued.
template <class T, class Out, class Walk, class Written>
__aicore__ PEMSIM_INLINE void Multiply(const Product product, const Walk walk, GM_ADDR a, GM_ADDR b,
                                       GM_ADDR c, Written written) {
  constexpr uint32_t kHalfOfL0 = 32 << 10;
  Reader<Feeder<T, true, Walk>> left{{product, walk, a, 0}, product.depth_a};
  Reader<Feeder<T, false, Walk>> right{{product, walk, b, left.feed.End()}, product.depth_b};
  for (int32_t slot = 0; slot < 2; ++slot) {
    left.feed.FetchNext();
    right.feed.FetchNext();
  }
  SetFlags<HardEvent::M_MTE1>(2);
  const auto sums = Local<float>(0, TPosition::CO1);
  int32_t slot = 0;
  for (uint32_t tile = 0;; ++tile) {
    const Corner corner = walk(tile);
    if (corner.row >= product.m) break;
    const uint16_t rows = Smaller(product.tile_m, product.m - corner.row);
    const uint16_t padded_rows = Parts(rows, 16) * 16;
    const uint16_t columns = Smaller(product.tile_n, product.n - corner.column);
    for (uint32_t k = 0; k < product.k; k += product.depth, slot ^= 1) {
      WaitFlag<HardEvent::M_MTE1>(slot);
      LoadLeft<T>(product, slot * kHalfOfL0, left.Open(), left.k, padded_rows);
      LoadRight<T>(product, slot * kHalfOfL0, right.Open(), right.k, columns);
      Pass<HardEvent::MTE1_M>(slot);
      Mmad(sums, Local<T>(slot * kHalfOfL0, TPosition::A2), Local<T>(slot * kHalfOfL0, TPosition::B2),
           MmadParams(padded_rows, columns, product.depth, k + product.depth < product.k ? 2 : 3, false,
                      k == 0));
      if (padded_rows / 16 * (columns / 16) < 10) PipeBarrier<PIPE_M>();
      SetFlag<HardEvent::M_MTE1>(slot);
      right.Advance(product.depth);
      left.Advance(product.depth);
    }
    FixpipeParamsV220 out(columns, rows, padded_rows, product.n, false, sizeof(Out) == 2 ? F322F16 : NoQuant);
    out.unitFlag = 3;
    Fixpipe(Global<Out>(c)[uint64_t{corner.row} * product.n + corner.column], sums, out);
    written();
  }
  WaitFlags<HardEvent::M_MTE1>(2);
}
