// The semantics of the cube core's instructions. A fractal is 16 rows of 32 bytes.
#pragma once

#include "isa/copies.h"
#include "isa/instruction.h"

namespace pemsim {

Route FractalRoute(const Instruction& instruction, Space from, Space to);
void MoveFractals(const Instruction& instruction, const Route& route, const Machine& machine);
Route SquareRoute(const Instruction& instruction, Space from, Space to);
void MoveSquares(const Instruction& instruction, const Route& route, const Machine& machine);

template <Space kFrom, Space kTo>
Semantics Load2d() {
  return Transfer<Between<FractalRoute, kFrom, kTo>, MoveFractals>();
}

template <Space kTo>
Semantics LoadSquares() {
  return Transfer<Between<SquareRoute, Space::kL1, kTo>, MoveSquares>();
}

Route Im2colRoute(const Instruction& instruction, Space from, Space to);
void MoveIm2col(const Instruction& instruction, const Route& route, const Machine& machine);
// What is read of L1 for each fractal beyond its own bytes, because its pixels do not lie side by side.
Bytes Im2colExcess(const Instruction& instruction);

template <Space kTo>
Semantics Load3d() {
  return Transfer<Between<Im2colRoute, Space::kL1, kTo>, MoveIm2col>();
}

template <Space kSpace>
Semantics FillBlocks();
Semantics LoadBias();
Semantics LoadSparse();
Semantics Mmad();
// How far along k the cube gets in one step on a pair of fractals. It is 16 for 16-bit types.
int64_t MmadDepth(const Instruction& instruction, int64_t fp32_slowdown);
template <Space kTo>
Semantics Fixpipe();

}  // namespace pemsim
