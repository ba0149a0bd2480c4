// The flags by which the pipes of one core wait for each other.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isa/instruction.h"
#include "sim/probe.h"

namespace pemsim {

struct Flag {
  Pipe from;
  Pipe to;
  uint8_t id;

  auto operator<=>(const Flag&) const = default;
  // "MTE2->VECTOR id 0".
  std::string Text() const;
};

// The flag that a SET_FLAG or WAIT_FLAG names. Throws KernelFault if no chip has it.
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

  void Raise(Flag flag, const Raised& raised);
  // Empty until the matching set is known.
  std::optional<Release> Lower(Flag flag);

  // Forgets the sets that nothing has waited for, and returns them.
  std::map<Flag, std::vector<Raised>> TakeLeftovers() { return std::exchange(raised_, {}); }

 private:
  std::map<Flag, std::vector<Raised>> raised_;
};

}  // namespace pemsim
