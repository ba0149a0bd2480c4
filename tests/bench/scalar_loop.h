// An integer loop with loads, stores and branches, which both a kernel and qemu run.
#pragma once

#include <stdint.h>

constexpr uint32_t kLoopWords = 1024;
constexpr uint32_t kLoopTurns = 10'000'000;

[[gnu::always_inline]] constexpr uint32_t ScalarLoop(uint32_t* words) {
  for (uint32_t i = 0; i < kLoopWords; ++i) words[i] = i * 2654435761U;
  uint32_t sum = 0;
  for (uint32_t turn = 0; turn < kLoopTurns; ++turn) {
    const uint32_t word = words[turn * 7 % kLoopWords];
    if (turn % 4 == 0) words[(word >> 8) % kLoopWords] = sum;
    sum = (sum ^ word) + (sum >> 3) + turn;
  }
  return sum;
}
