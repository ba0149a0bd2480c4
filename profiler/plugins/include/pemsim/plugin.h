/* The probe interface for `pemsim run --plugin`. This compiles as C and as C++11, and needs no library.
 *
 * A plug-in is a shared library that defines pemsimPluginInit. Its hooks run inside the simulator, one at a
 * time, for each launch that is profiled. They must not call AscendCL. Times are cycles since the launch
 * began, and an event lasts only as long as the call. Later releases add members at the ends of these
 * structs. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PEMSIM_PLUGIN_VERSION 1

/* An instruction together with the calls that led to it. Reports turn it into a source line. */
typedef uint32_t PemsimSite;
/* For a value that belongs to the launch as a whole. It is charged to the kernel's first instruction. */
#define PEMSIM_WHOLE_LAUNCH 0xFFFFFFFFU

typedef struct PemsimLaunch {
  const char* kernel;
  const char* symbol;
  int64_t blocks;
  int32_t cores;  /* The `core` of every other event is below this. */
  int64_t cycles; /* At its end: the elapsed time. */
} PemsimLaunch;

typedef struct PemsimBlock {
  int32_t core;
  int64_t block;
  int64_t time;
} PemsimBlock;

/* A tensor instruction, flag or barrier, once it has been timed. They come in order within a pipe. */
typedef struct PemsimInstruction {
  PemsimSite site;
  int32_t core;
  uint64_t pc;
  const char* name; /* Such as VADD. */
  const char* pipe; /* SCALAR, VECTOR, CUBE, MTE1, MTE2, MTE3 or FIXP. */
  const char* type; /* Of its source, such as f16; or empty. */
  int64_t issued;
  int64_t start;
  int64_t end;
  int64_t operations; /* One for each vector lane, and two for each cube multiply-add. */
} PemsimInstruction;

/* An operand of the instruction before it, or a scalar load or store outside the stack. */
typedef struct PemsimAccess {
  PemsimSite site;
  int32_t core;
  int64_t time;
  const char* space; /* GM, UB, L1, L0A, L0B, L0C, BT or FB. */
  int32_t is_write;
  int32_t is_scalar;
  uint64_t address;
  int64_t bytes;
  int64_t span; /* From the first byte to just past the last, gaps included. */
} PemsimAccess;

/* A lookup of one line of L2. */
typedef struct PemsimCacheAccess {
  PemsimSite site;
  int32_t core;
  int64_t time;
  uint64_t address;
  int32_t is_write;
  int32_t is_hit;
} PemsimCacheAccess;

/* A pipe waits with no instruction in progress, or the scalar unit stalls. */
typedef struct PemsimWait {
  PemsimSite site;
  int32_t core;
  const char* pipe;
  const char* cause; /* flag, barrier, queue_full or cache_miss. */
  int64_t start;
  int64_t end;
} PemsimWait;

/* A scalar instruction, summed over the launch. These come just before its end. */
typedef struct PemsimScalarTotal {
  PemsimSite site;
  uint64_t pc;
  int64_t count;
  int64_t cycles;
} PemsimScalarTotal;

/* What pemsim offers. It lasts as long as the plug-in. Misuse ends the run with a message. */
typedef struct PemsimHost {
  uint32_t version;
  /* Only within pemsimPluginInit. The name is of a-z, 0-9 and _. A metric adds up over lines and launches. */
  int32_t (*declare_metric)(const struct PemsimHost* host, const char* name, const char* unit,
                            const char* meaning);
  /* Only within a hook. */
  void (*add)(const struct PemsimHost* host, int32_t metric, PemsimSite site, double value);
  /* The value of a key of the chip, such as "SOC.frequency_mhz". */
  double (*config)(const struct PemsimHost* host, const char* key);
} PemsimHost;

/* Each hook gets `state` first. One that is left null costs nothing. */
typedef struct PemsimHooks {
  void* state;
  void (*on_launch_start)(void* state, const PemsimLaunch* launch);
  void (*on_launch_end)(void* state, const PemsimLaunch* launch);
  void (*on_block_start)(void* state, const PemsimBlock* block);
  void (*on_block_end)(void* state, const PemsimBlock* block);
  void (*on_instruction)(void* state, const PemsimInstruction* instruction);
  void (*on_access)(void* state, const PemsimAccess* access);
  void (*on_l2_access)(void* state, const PemsimCacheAccess* access);
  void (*on_wait)(void* state, const PemsimWait* wait);
  void (*on_scalar_total)(void* state, const PemsimScalarTotal* total);
} PemsimHooks;

/* Fills `hooks`, which starts as zeros. Returns the PEMSIM_PLUGIN_VERSION that it was built with, or 0 to
 * fail. `pemsim run` also calls it once in a process of its own, to learn the metrics. */
__attribute__((visibility("default"))) uint32_t pemsimPluginInit(const PemsimHost* host, PemsimHooks* hooks);

#ifdef __cplusplus
}
#endif
