// The flags by which the pipes of one core wait for each other.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "isa/abi.h"
#include "isa/instruction.h"
#include "sim/probe.h"

namespace pemsim {

constexpr bool HasPipe(CoreKind kind, Pipe pipe) {
  if (pipe == Pipe::kVector) return kind == CoreKind::kVector;
  return kind == CoreKind::kCube || pipe == Pipe::kScalar || pipe == Pipe::kMte2 || pipe == Pipe::kMte3;
}

struct Flag {
  Pipe from;
  Pipe to;
  uint8_t id;

  auto operator<=>(const Flag&) const = default;
  // "MTE2->VECTOR id 0".
  std::string Text() const;
};

// The flag that a SET_FLAG or WAIT_FLAG names. Throws KernelFault if no core of the chip has it.
Flag FlagOf(const Instruction& instruction);

// A moment, and the instruction that brought it about.
struct Release {
  Cycles time;
  InstructionId by = InstructionId::kNone;
};

inline Release Later(const Release& a, const Release& b) { return b.time > a.time ? b : a; }

// A flag counts: the nth wait pairs with the nth set, whatever the timing. A set is known as soon as its
// time is, which may be in the future.
class Flags {
 public:
  struct Raised {
    Release release;
    Site site;
  };

  struct State {
    Flag flag;
    std::vector<Raised> raised;
    // As issued in this block, whether or not they have been timed.
    int64_t sets = 0;
    int64_t waits = 0;
    Site last_set = kNoSite;
  };

  void Raise(Flag flag, const Raised& raised);
  // Empty until the matching set is known.
  std::optional<Release> Lower(Flag flag);

  State& StateOf(Flag flag);
  // Of the flags that the block has used.
  const std::vector<State>& states() const { return states_; }
  void Clear() { *this = {}; }

 private:
  std::vector<State> states_;
  std::array<uint16_t, kPipeCount * kPipeCount * kEventIds> places_{};  // 1 + the index of its state, or 0.
};

}  // namespace pemsim
