// The Matmul object of a mixed kernel. On a vector core each call that computes is a request to the cube
// core.
#pragma once

#include "server.h"
#include "settings.h"
#include "tscm.h"

namespace pemsim::mm {

template <class Traits>
class Client : public Settings<Traits> {
  using Base = Settings<Traits>;
  using Base::job_, Base::changed_, Base::workspace_;
  using typename Base::Layout;

 public:
  using Base::SetBias, Base::SetQuantVector, Base::SetTensorA, Base::SetTensorB;
  using typename Base::BiasT, typename Base::DstT, typename Base::SrcAT, typename Base::SrcBT;

  static constexpr bool kIsServed = true;

  PEMSIM_INLINE void Init(const TCubeTiling* cubeTiling, AscendC::TPipe* /*tpipe*/ = nullptr) {
    if ASCEND_IS_AIV {
      retiles_ = this->Configure(cubeTiling);
      this->SetSubBlockIdx(get_subblockid());
    }
  }

  PEMSIM_INLINE void SetTensorA(const LocalTensor<SrcAT>& leftMatrix, bool isTransposeA = false) {
    this->SetA(Share<Traits::A::pos>(leftMatrix, staged_a_), isTransposeA);
  }
  PEMSIM_INLINE void SetTensorB(const LocalTensor<SrcBT>& rightMatrix, bool isTransposeB = false) {
    this->SetB(Share<Traits::B::pos>(rightMatrix, staged_b_), isTransposeB);
  }
  PEMSIM_INLINE void SetBias(const LocalTensor<BiasT>& inputBias) {
    SetBias(GlobalAt<BiasT>(Share<TPosition::VECOUT>(inputBias, staged_bias_)));
  }
  PEMSIM_INLINE void SetQuantVector(const LocalTensor<uint64_t>& quantTensor) {
    SetQuantVector(GlobalAt<uint64_t>(Share<TPosition::VECOUT>(quantTensor, staged_scales_)));
  }

  // Without `sync`, and with a workspace for a C in UB, the first call has every block computed into the
  // workspace.
  template <bool sync = true>
  PEMSIM_INLINE bool Iterate(bool enPartialSum = false) {
    if (changed_) walk_.Stop();
    const bool begins = !walk_.started();
    if (!walk_.Advance(job_)) return false;
    if (!sync && kToUb && workspace_ != 0) {
      if (begins) StartStream();
      ++parts_announced_;
      changed_ = false;
      return true;
    }
    streams_ = false;
    holds_block_ = true;
    // Only a lone block can be added to, and the caller may then overwrite its inputs at once.
    const bool waits = sync && job_.m <= job_.cut_a.base && job_.n <= job_.cut_b.base;
    changed_ = begins;
    Post(Command::kIterate, waits, {}, enPartialSum);
    if (waits) AwaitLatest();
    return true;
  }

  template <bool sync = true>
  PEMSIM_INLINE void GetTensorC(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                                bool enSequentialWrite = false) {
    if (streams_)
      Unsupported(
          "Matmul: after an asynchronous Iterate into the workspace, GetTensorC takes a tensor in UB or "
          "none");
    Store<sync>(this->GlobalTarget(gm.address, enAtomic, enSequentialWrite));
    if (sync) AwaitLatest();
  }

  template <bool sync = true, bool doPad = false>
  PEMSIM_INLINE void GetTensorC(const LocalTensor<DstT>& co2Local, uint8_t /*enAtomic*/ = 0,
                                bool enSequentialWrite = false, uint32_t height = 0, uint32_t width = 0,
                                uint32_t srcGap = 0, uint32_t dstGap = 0) {
    if (doPad && (!streams_ || srcGap != 0))
      Unsupported(
          "Matmul: GetTensorC with doPad must follow an asynchronous Iterate into the workspace, and have no "
          "srcGap");
    if (streams_) {
      const GlobalTensor<DstT> block = GetTensorC<sync>();
      // Each row then starts on a block of its own.
      if constexpr (doPad) return CopyLines(co2Local, block.address, height, width * sizeof(DstT), dstGap);
      const Tile tile = fetched_.TileOf(job_);
      return CopyIn(co2Local, block.address, Layout::SizeOf(tile.rows, tile.columns));
    }
    const uint64_t staged = OutputRoom(Layout::SizeOf(job_.cut_a.base, job_.cut_b.base));
    Store<sync>({staged, 0, true, false, 0});
    AwaitLatest();
    const Tile tile = walk_.TileOf(job_);
    if (enSequentialWrite || !sync) return CopyIn(co2Local, staged, Layout::SizeOf(tile.rows, tile.columns));
    CopyIntoPlace(co2Local, staged, tile);
  }

  template <bool sync = true>
  PEMSIM_INLINE void GetTensorC(const GlobalTensor<DstT>& gm, const LocalTensor<DstT>& co2Local,
                                uint8_t enAtomic = 0, bool enSequentialWrite = false) {
    GetTensorC<sync>(gm, enAtomic, enSequentialWrite);
    holds_block_ = true;
    GetTensorC<sync>(co2Local, 0, enSequentialWrite);
  }

  // The next block of an asynchronous Iterate, where it lies in the workspace.
  template <bool sync = true>
  PEMSIM_INLINE GlobalTensor<DstT> GetTensorC(uint8_t /*enAtomic*/ = 0, bool /*enSequentialWrite*/ = false) {
    if (unlikely(!streams_ || !fetched_.Advance(job_)))
      Unsupported("Matmul: GetTensorC has no block left from an Iterate<false> that followed SetWorkspace");
    // Iterate is called either for each block, or once for them all.
    if (parts_taken_ >= parts_announced_) walk_.Stop();
    return AwaitPart(Layout::SizeOf(job_.cut_a.base, job_.cut_b.base));
  }

  PEMSIM_INLINE void AsyncGetTensorC(const LocalTensor<DstT>& c) { GetTensorC<false>(c); }
  PEMSIM_INLINE void WaitGetTensorC() { AwaitLatest(); }

  template <bool sync = true>
  PEMSIM_INLINE void IterateAll(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                                bool enSequentialWrite = false, bool waitIterateAll = false,
                                bool fakeMsg = false) {
    if (fakeMsg) return;
    PostWhole(Command::kIterateAll, sync || waitIterateAll,
              this->GlobalTarget(gm.address, enAtomic, enSequentialWrite));
    if (sync) AwaitLatest();
  }

  template <bool sync = true>
  PEMSIM_INLINE void IterateAll(const LocalTensor<DstT>& ubCmatrix, uint8_t /*enAtomic*/ = 0) {
    if (ubCmatrix.hardware() == Hardware::L1) {
      PostWhole(Command::kIterateAll, true, this->L1Target(ubCmatrix.GetPhyAddr(), false));
      return AwaitLatest();
    }
    const int64_t size = Layout::SizeOf(job_.m, job_.n);
    const uint64_t staged = OutputRoom(size);
    PostWhole(Command::kIterateAll, true, {staged, Layout::PitchOf(job_.m, job_.n), false, false, 0});
    AwaitLatest();
    CopyIn(ubCmatrix, staged, size);
  }

  PEMSIM_INLINE AscendC::MatrixOffset GetOffsetC() const { return walk_.OffsetOf(job_); }

  PEMSIM_INLINE void WaitIterateAll() { AwaitOldest(); }

  template <bool sync = true, bool waitIterateBatch = false>
  PEMSIM_INLINE void IterateBatch(const GlobalTensor<DstT>& gm, uint32_t batchA, uint32_t batchB,
                                  bool enSequentialWrite, uint32_t matrixStrideA = 0,
                                  uint32_t matrixStrideB = 0, uint32_t /*matrixStrideC*/ = 0,
                                  bool enPartialSum = false, uint8_t enAtomic = 0) {
    if (enPartialSum) Unsupported("Matmul: IterateBatch with enPartialSum is not supported");
    PostBatch(1, batchA, batchB, matrixStrideA, matrixStrideB,
              this->GlobalTarget(gm.address, enAtomic, enSequentialWrite),
              sync || waitIterateBatch ? Replies::kAtEnd : Replies::kNone);
    if (sync) AwaitLatest();
  }

  template <bool sync = true>
  PEMSIM_INLINE void IterateBatch(const LocalTensor<DstT>& ubCmatrix, uint32_t batchA, uint32_t batchB,
                                  bool enSequentialWrite, uint32_t matrixStrideA = 0,
                                  uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0,
                                  bool enPartialSum = false, uint8_t /*enAtomic*/ = 0) {
    const int64_t size = BatchSize(batchA, batchB);
    const uint64_t staged = OutputRoom(size);
    IterateBatch(GlobalAt<DstT>(staged), batchA, batchB, enSequentialWrite, matrixStrideA, matrixStrideB,
                 matrixStrideC, enPartialSum);
    CopyIn(ubCmatrix, staged, size);
  }

  template <bool sync = true, bool waitIterateBatch = false>
  PEMSIM_INLINE void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB,
                                   bool enSequentialWrite, uint32_t matrixStrideA = 0,
                                   uint32_t matrixStrideB = 0, uint32_t /*matrixStrideC*/ = 0) {
    if (unlikely(workspace_ == 0)) Unsupported("Matmul: IterateNBatch needs SetWorkspace");
    PostBatch(batchLoop, batchA, batchB, matrixStrideA, matrixStrideB,
              this->GlobalTarget(workspace_, 0, enSequentialWrite),
              sync || waitIterateBatch ? Replies::kAtEnd : Replies::kAfterEachPart);
    ExpectParts(sync || waitIterateBatch ? 0 : batchLoop);
    if (sync) AwaitLatest();
  }

  template <bool sync = true>
  PEMSIM_INLINE GlobalTensor<DstT> GetBatchTensorC(uint32_t batchA, uint32_t batchB,
                                                   bool /*enSequentialWrite*/ = false) {
    return AwaitPart(BatchSize(batchA, batchB));
  }
  template <bool sync = true>
  PEMSIM_INLINE void GetBatchTensorC(const LocalTensor<DstT>& c, uint32_t batchA, uint32_t batchB,
                                     bool /*enSequentialWrite*/ = false) {
    CopyIn(c, GetBatchTensorC(batchA, batchB).address, BatchSize(batchA, batchB));
  }
  template <bool sync = true, class... Arguments>
  PEMSIM_INLINE auto GetBatchC(const Arguments&... arguments) {
    return GetBatchTensorC<sync>(arguments...);
  }

  PEMSIM_INLINE void WaitIterateBatch() { AwaitOldest(); }

  PEMSIM_INLINE void SetHF32(bool enableHF32 = false, int32_t /*transMode*/ = 0) {
    if (enableHF32) Unsupported("Matmul: SetHF32 is only for ASCENDC_CUBE_ONLY");
  }

  PEMSIM_INLINE void End() {
    if (holds_block_) Post(Command::kEnd, false, {});
    holds_block_ = streams_ = false;
    changed_ = true;
  }

  // The rest is for REGIST_MATMUL_OBJ.
  PEMSIM_INLINE void Enrol(uint8_t index) { index_ = index; }
  using Worker = Service<Traits>;

 private:
  static constexpr bool kToUb = HardwareOf(Traits::C::pos) == Hardware::UB;

  PEMSIM_INLINE int64_t BatchSize(uint32_t count_a, uint32_t count_b) const {
    return Most(count_a, count_b) * Layout::SizeOf(job_.m, job_.n);
  }

  PEMSIM_INLINE void Send(Command command, Replies replies, const Target& target, bool accumulates, Job job,
                          const Batch* batch, uint32_t parts = 0) {
    if ASCEND_IS_AIV {
      if (unlikely(job.base_k == 0)) Unsupported("Matmul: no tiling was given to REGIST_MATMUL_OBJ or Init");
      if (next_address[static_cast<int>(Hardware::L1)] != 0) LeaveRoomForTscm(job);
      const bool paired = Traits::A::ibShare && Traits::B::ibShare && command == Command::kIterateAll &&
                          get_subblockdim() > 1;
      latest_ = channel.Post({command, replies, index_, retiles_, changed_, accumulates, paired, target, 0},
                             &job, batch, sizeof(Batch), parts);
      latest_replies_ = replies != Replies::kNone;
      has_posted_ = true;
      retiles_ = changed_ = false;
    } else {
      Unsupported("Matmul: on a cube core, use MatmulImpl or define ASCENDC_CUBE_ONLY");
    }
  }

  // Host tiling cannot know how much of L1 the kernel takes for itself.
  __attribute__((noinline)) void LeaveRoomForTscm(Job& job) {
    const uint32_t room = L1BelowTscm();
    while (Engine<Traits>::L1Size(job) > room) {
      Cut& deeper = job.cut_a.depth > job.cut_b.depth ? job.cut_a : job.cut_b;
      if (deeper.depth == 1) break;
      deeper.depth /= 2;
      deeper.step_k = Most(deeper.step_k / 2, 1);
    }
    if (unlikely(room > L1Bytes() || Engine<Traits>::L1Size(job) > room))
      Unsupported("Matmul: the TSCM buffers of the vector cores leave no room in L1");
    retiles_ = retiles_ || room != l1_room_;
    l1_room_ = room;
  }

  PEMSIM_INLINE void Post(Command command, bool replies, const Target& target, bool accumulates = false) {
    Send(command, replies ? Replies::kAtEnd : Replies::kNone, target, accumulates, this->PlainJob(), nullptr);
  }

  PEMSIM_INLINE void PostWhole(Command command, bool replies, const Target& target) {
    Post(command, replies, target);
    FinishWhole(replies);
  }

  PEMSIM_INLINE void PostBatch(int32_t loops, int32_t count_a, int32_t count_b, int32_t stride_a,
                               int32_t stride_b, Target target, Replies replies) {
    Job job = job_;
    Batch batch = this->PlanBatch(count_a, count_b, stride_a, stride_b, job, target);
    batch.loops = loops;
    Send(Command::kIterateBatch, replies, target, false, job, &batch,
         replies == Replies::kAfterEachPart ? loops : 0);
    FinishWhole(replies == Replies::kAtEnd);
  }

  PEMSIM_INLINE void FinishWhole(bool awaited) {
    walk_.Stop();
    holds_block_ = streams_ = false;
    if (!awaited) return;
    if (awaited_count_ - awaited_done_ == kRingSize) ++awaited_done_;
    awaited_[awaited_count_++ % kRingSize] = latest_;
  }

  PEMSIM_INLINE void StartStream() {
    AwaitCopiesIn();
    parts_announced_ = 0;
    uint32_t parts = 0;
    for (fetched_.Stop(); fetched_.Advance(job_);) ++parts;
    Send(Command::kIterateAll, Replies::kAfterEachPart, {workspace_, 0, true, false, 0}, false,
         this->PlainJob(), nullptr, parts);
    streams_ = true;
    ExpectParts(parts);
  }

  // The latest request replies after so many parts, and again at its end.
  PEMSIM_INLINE void ExpectParts(uint32_t parts) {
    stream_end_ = latest_;
    before_stream_ = latest_ - 1 - parts;
    parts_taken_ = 0;
  }

  PEMSIM_INLINE GlobalTensor<DstT> AwaitPart(int64_t part_size) {
    if ASCEND_IS_AIV {
      channel.Await(Least(before_stream_ + parts_taken_ + 1, stream_end_));
    }
    return GlobalAt<DstT>(workspace_)[parts_taken_++ * part_size];
  }

  // An asynchronous Iterate may be called once for all the blocks.
  template <bool sync>
  PEMSIM_INLINE void Store(const Target& target) {
    if (!sync && !holds_block_ && !Iterate<false>()) Unsupported("Matmul: GetTensorC has no block left");
    holds_block_ = false;
    const bool changed = changed_;
    changed_ = false;
    Post(Command::kStore, true, target);
    changed_ = changed;
  }

  // Waits for all that this object has asked for.
  PEMSIM_INLINE void AwaitLatest() {
    if ASCEND_IS_AIV {
      if (!has_posted_) return;
      if (!latest_replies_) {
        Order order = {};
        order.command = Command::kNothing;
        order.replies = Replies::kAtEnd;
        latest_ = channel.Post(order, nullptr);
        latest_replies_ = true;
      }
      channel.Await(latest_);
      awaited_done_ = awaited_count_;
    }
  }

  // Asynchronous calls and the waits for them pair up in order.
  PEMSIM_INLINE void AwaitOldest() {
    if ASCEND_IS_AIV {
      if (awaited_done_ == awaited_count_) return AwaitLatest();
      channel.Await(awaited_[awaited_done_++ % kRingSize]);
    }
  }

  // An address at which the cube core can read a local tensor.
  template <TPosition kDeclared, class T>
  PEMSIM_INLINE uint64_t Share(const LocalTensor<T>& tensor, Staging& staging) {
    if (unlikely((tensor.hardware() == Hardware::L1) != (HardwareOf(kDeclared) == Hardware::L1)))
      Unsupported("Matmul: a matrix is in L1 if and only if its MatmulType has position TSCM");
    if constexpr (HardwareOf(kDeclared) != Hardware::L1 && g_coreType == AscendC::AIV) {
      const uint32_t awaited_done = awaited_done_;
      AwaitLatest();
      awaited_done_ = awaited_done;
      return staging.Put(tensor);
    }
    return tensor.GetPhyAddr();
  }

  // Before the cube core overwrites a result in the workspace.
  static PEMSIM_INLINE void AwaitCopiesIn() {
    if ASCEND_IS_AIV {
      Handover<HardEvent::MTE2_S>();
    }
  }

  PEMSIM_INLINE uint64_t OutputRoom(int64_t elements) {
    AwaitCopiesIn();
    return staged_c_.Room(WholeBlocks(elements * sizeof(DstT)));
  }

  static PEMSIM_INLINE void CopyLines(const LocalTensor<DstT>& to, uint64_t from, uint32_t lines,
                                      uint32_t bytes, uint32_t gap_blocks) {
    if ASCEND_IS_AIV {
      if (unlikely(to.hardware() != Hardware::UB)) Unsupported("Matmul: this call takes a C in UB");
      DataCopyPad(LocalAt<uint8_t>(TPosition::VECIN, to.GetPhyAddr()), GlobalAt<uint8_t>(from),
                  AscendC::DataCopyExtParams(lines, bytes, 0, gap_blocks, 0),
                  AscendC::DataCopyPadExtParams<uint8_t>());
      Handover<HardEvent::MTE2_V>();
    }
  }

  static PEMSIM_INLINE void CopyIn(const LocalTensor<DstT>& to, uint64_t from, int64_t elements) {
    CopyLines(to, from, 1, elements * sizeof(DstT), 0);
  }

  // Puts a packed block where it belongs in a single-core matrix.
  PEMSIM_INLINE void CopyIntoPlace(const LocalTensor<DstT>& to, uint64_t from, const Tile& tile) const {
    const int32_t columns = this->org_kc_ != 0 ? this->org_kc_ : job_.n;
    const int32_t pitch = Layout::PitchOf(job_.m, columns);
    const uint32_t width = Layout::kNz ? Layout::kNzWidth * sizeof(DstT) : sizeof(DstT);
    const uint32_t bytes = Layout::PitchOf(tile.rows, tile.columns) * width;
    const LocalTensor<DstT> start = to[Layout::OffsetOf(tile, pitch)];
    if (bytes == pitch * width) return CopyIn(start, from, Layout::SizeOf(tile.rows, tile.columns));
    if (unlikely(pitch * width % kBlock != 0))
      Unsupported(
          "Matmul: rows of C in UB must fill whole 32-byte blocks. Use ND_ALIGN or enSequentialWrite");
    CopyLines(start, from, Layout::kNz ? Pieces(tile.columns, Layout::kNzWidth) : tile.rows, bytes,
              (pitch * width - WholeBlocks(bytes)) / kBlock);
  }

  TileWalk<Traits> walk_;     // Mirrors the cube core's.
  TileWalk<Traits> fetched_;  // Of the blocks in the workspace.
  Staging staged_a_, staged_b_, staged_bias_, staged_scales_, staged_c_;
  uint32_t l1_room_ = 0;
  uint32_t latest_ = 0, before_stream_ = 0, stream_end_ = 0;  // Numbers of replies.
  uint32_t parts_taken_ = 0, parts_announced_ = 0;
  uint32_t awaited_[kRingSize], awaited_count_ = 0, awaited_done_ = 0;
  uint8_t index_ = 0;
  bool retiles_ = false, has_posted_ = false, latest_replies_ = false;
  bool holds_block_ = false;  // In L0C, not yet stored.
  bool streams_ = false;
};

}  // namespace pemsim::mm
