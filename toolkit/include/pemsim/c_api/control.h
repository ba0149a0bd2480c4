// The C API's synchronisation, state and scalar calls.
#pragma once

#include "../ascendc/control.h"
#include "../ascendc/intrinsics.h"
#include "../ascendc/scalar.h"
#include "../ascendc/system.h"

PEMSIM_INLINE void asc_init() { AscendC::InitSocState(); }
PEMSIM_INLINE void asc_sync() { pipe_barrier(PIPE_ALL); }
PEMSIM_INLINE void asc_sync_vec() { asc_sync(); }
PEMSIM_FOLDED void asc_sync_pipe(pipe_t pipe) { pipe_barrier(pipe); }
PEMSIM_FOLDED void asc_sync_notify(pipe_t from, pipe_t to, uint64_t id) { set_flag(from, to, id); }
PEMSIM_FOLDED void asc_sync_wait(pipe_t from, pipe_t to, uint64_t id) { wait_flag(from, to, id); }

// Between a block's cube core and its vector cores.
PEMSIM_FOLDED void asc_sync_block_arrive(pipe_t pipe, int64_t flag) {
  constexpr uint64_t kWithinBlock = 2;
  pemsim::EmitForPipes(pemsim::Opcode::kSetCrossCore, pipe, kWithinBlock, flag);
}
PEMSIM_INLINE void asc_sync_block_wait(pipe_t /*pipe*/, uint8_t flag) { wait_flag_dev(flag); }

PEMSIM_INLINE void asc_dcci_single(const void* address) { dcci(address, SINGLE_CACHE_LINE); }
PEMSIM_INLINE void asc_dcci_entire_all() { dcci(nullptr, ENTIRE_DATA_CACHE); }
PEMSIM_INLINE void asc_dcci_entire_out() { dcci(nullptr, ENTIRE_DATA_CACHE); }
PEMSIM_INLINE void asc_datacache_preload(const uint64_t* address, int64_t offset) {
  dc_preload(address, offset);
}
PEMSIM_INLINE int64_t asc_get_icache_preload_status() { return AscendC::GetICachePreloadStatus(); }

namespace pemsim {

// While it lives, vector instructions work on `count` elements.
struct CountedMask {
  PEMSIM_INLINE explicit CountedMask(uint32_t count) {
    set_mask_count();
    set_vector_mask(0, count);
  }
  PEMSIM_INLINE ~CountedMask() {
    set_mask_norm();
    AscendC::ResetMask();
  }
};

}  // namespace pemsim

// Adds `name`_sync, which then waits for every pipe.
#define PEMSIM_WITH_SYNC(name)                             \
  template <class... Arguments>                            \
  PEMSIM_INLINE void name##_sync(Arguments... arguments) { \
    name(arguments...);                                    \
    asc_sync();                                            \
  }

// A call that takes just what its intrinsic does.
#define PEMSIM_SAME(name, intrinsic)                \
  template <class... Arguments>                     \
  PEMSIM_INLINE void name(Arguments... arguments) { \
    intrinsic(arguments...);                        \
  }                                                 \
  PEMSIM_WITH_SYNC(name)

PEMSIM_INLINE int64_t asc_get_ctrl() { return static_cast<int64_t>(get_ctrl()); }
PEMSIM_INLINE void asc_set_ctrl(uint64_t bits) { set_ctrl(bits); }
PEMSIM_INLINE void asc_get_arch_ver(uint32_t& version) { AscendC::GetArchVersion(version); }
PEMSIM_INLINE int64_t asc_get_program_counter() { return AscendC::GetProgramCounter(); }
static PEMSIM_INLINE int64_t asc_get_block_idx() { return block_idx; }
static PEMSIM_INLINE int64_t asc_get_block_num() { return block_num; }
PEMSIM_INLINE int64_t asc_get_sub_block_id() { return get_subblockid(); }
PEMSIM_INLINE int64_t asc_get_sub_block_num() { return get_subblockdim(); }
PEMSIM_INLINE int64_t asc_get_system_cycle() { return get_sys_cnt(); }
// Every buffer starts at 0.
PEMSIM_INLINE uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }

PEMSIM_INLINE void asc_set_mask_count() { set_mask_count(); }
PEMSIM_INLINE void asc_set_mask_norm() { set_mask_norm(); }
PEMSIM_INLINE void asc_set_vector_mask(uint64_t high, uint64_t low) { set_vector_mask(high, low); }
PEMSIM_INLINE void asc_set_cmp_mask(const void* bits) { set_cmpmask(bits); }
PEMSIM_INLINE void asc_get_cmp_mask(void* bits) { get_cmpmask(bits); }

PEMSIM_INLINE void asc_set_atomic_none() { set_atomic_none(); }
#define PEMSIM_ATOMIC(operation, name, T)                    \
  PEMSIM_INLINE void asc_set_atomic_##operation##_##name() { \
    AscendC::SetAtomicType<T>();                             \
    set_atomic_##operation();                                \
  }
#define PEMSIM_ATOMICS(name, T) \
  PEMSIM_ATOMIC(add, name, T) PEMSIM_ATOMIC(max, name, T) PEMSIM_ATOMIC(min, name, T)
PEMSIM_ATOMICS(int8, int8_t)
PEMSIM_ATOMICS(int16, int16_t)
PEMSIM_ATOMICS(int, int32_t)
PEMSIM_ATOMICS(bfloat, bfloat16_t)
PEMSIM_ATOMICS(float16, half)
PEMSIM_ATOMICS(float, float)
#undef PEMSIM_ATOMICS
#undef PEMSIM_ATOMIC

PEMSIM_INLINE int64_t asc_clz(uint64_t bits) { return clz(bits); }
PEMSIM_INLINE int64_t asc_ffs(uint64_t bits) { return AscendC::GetSFFValue<1>(bits); }
PEMSIM_INLINE int64_t asc_ffz(uint64_t bits) { return AscendC::GetSFFValue<0>(bits); }
PEMSIM_INLINE int64_t asc_sflbits(int64_t bits) { return AscendC::CountBitsCntSameAsSignBit(bits); }
PEMSIM_INLINE int64_t asc_popc(uint64_t bits) { return AscendC::GetBitCount<1>(bits); }
PEMSIM_INLINE int64_t asc_zero_bits_cnt(uint64_t bits) { return AscendC::GetBitCount<0>(bits); }
PEMSIM_INLINE uint64_t asc_set_nthbit(uint64_t bits, int64_t index) {
  return sbitset1(bits, static_cast<int>(index));
}
PEMSIM_INLINE uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) {
  return sbitset0(bits, static_cast<int>(index));
}
