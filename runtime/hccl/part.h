// What one rank brings to an exchange, and how the parts of all ranks move data and take time.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "hccl/hccl_types.h"
#include "runtime/runtime.h"

namespace pemsim::hccl {

struct Piece {
  const void* address = nullptr;
  Bytes size;
};

struct Part {
  uint32_t rank = 0;
  std::string call;       // As a message shows it.
  std::string agreement;  // What the other parts must have too.
  HcclDataType type = HCCL_DATA_TYPE_INT8;
  // By the rank at the other end.
  std::map<uint32_t, Piece> sends;
  std::map<uint32_t, Piece> receives;
  // If there is one, all that it receives is combined into one piece.
  std::optional<HcclReduceOp> reduction;
  bool reduces_in_shares = false;  // Each rank reduces a share, and then hands it to all.
};

// These throw AclFailure for a value that is unknown, or a reduction that the type does not have.
Bytes SizeOf(HcclDataType type, uint64_t count);
std::string_view NameOf(HcclDataType type);
std::string_view NameOf(HcclReduceOp reduction, HcclDataType type);

// Why the two cannot be of one exchange; empty if they can.
std::string Disagreement(const Part& earlier, const Part& later);

// Each pair of devices has a link of its own, and all of them work at once.
Cycles Duration(const Chip& chip, std::span<const Part> parts);

// Reads everything before it writes anything, so a rank may use one buffer for both. Throws AclFailure.
void MoveData(Runtime& runtime, std::span<const Part> parts);

}  // namespace pemsim::hccl
