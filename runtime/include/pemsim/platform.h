/* The chip's figures, as PlatformAscendC reads them. Programs do not call this themselves. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sizes are in bytes, and bandwidths in bytes a cycle for one AI core. */
struct PemsimPlatform {
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint64_t l0a_size;
  uint64_t l0b_size;
  uint64_t l0c_size;
  uint64_t l1_size;
  uint64_t l2_size;
  uint64_t ub_size;
  uint64_t hbm_size;
  uint64_t fixpipe_buffer_size;
  uint64_t bias_size;
  uint64_t l2_bandwidth;
  uint64_t hbm_bandwidth;
};

/* Answers from the active config. */
__attribute__((visibility("default"))) void pemsimDescribePlatform(struct PemsimPlatform* platform);

/* Says that the program uses a figure from this section of the config, which re-timing must then leave alone.
 */
__attribute__((visibility("default"))) void pemsimNotePlatformRead(const char* section);

#ifdef __cplusplus
}
#endif
