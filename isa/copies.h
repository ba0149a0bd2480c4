// The semantics of copies between global memory and the on-chip buffers.
#pragma once

#include "isa/atomics.h"
#include "isa/instruction.h"
#include "isa/operand_checks.h"

namespace pemsim {

using RouteOf = Route (*)(const Instruction&);
using MoveData = void (*)(const Instruction&, const Route&, const Machine&);

// A transfer, from where its ends lie and how the data gets across.
template <RouteOf kRoute, MoveData kMove>
Semantics Transfer() {
  return {[](const Instruction& instruction, Footprint& footprint) {
            AddRoute(instruction, footprint, kRoute(instruction));
          },
          [](const Instruction& instruction, const Machine& machine) {
            const Route route = kRoute(instruction);
            if (!IsAtomic(instruction, route.to)) return kMove(instruction, route, machine);
            const std::vector<std::byte> saved = SavePieces(route.to, machine);
            kMove(instruction, route, machine);
            CombinePieces(instruction, route.to, machine, saved);
          }};
}

// Gives a route function its two spaces.
template <Route (*kRoute)(const Instruction&, Space, Space), Space kFrom, Space kTo>
Route Between(const Instruction& instruction) {
  return kRoute(instruction, kFrom, kTo);
}

// For ends that have pieces of the same length and number along their inner dimension.
void MovePieces(const Instruction& instruction, const Route& route, const Machine& machine);

Route BlockCopyRoute(const Instruction& instruction, Space from, Space to);
Route Nd2NzRoute(const Instruction& instruction, Space from, Space to);
void MoveNd2Nz(const Instruction& instruction, const Route& route, const Machine& machine);

template <Space kFrom, Space kTo>
Semantics BlockCopy() {
  return Transfer<Between<BlockCopyRoute, kFrom, kTo>, MovePieces>();
}

template <Space kTo>
Semantics Nd2Nz() {
  return Transfer<Between<Nd2NzRoute, Space::kGm, kTo>, MoveNd2Nz>();
}

Semantics PaddedLoad();
Semantics PaddedStore();

}  // namespace pemsim
