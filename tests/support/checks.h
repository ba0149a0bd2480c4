// doctest, and what the suites add to it.
#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>
#include <string_view>

#include "sim/finding.h"
#include "sim/units.h"

#define CHECK_CONTAINS(text, part)                                             \
  do {                                                                         \
    const std::string& checked_text = std::string(text);                       \
    CHECK_MESSAGE(checked_text.find(part) != std::string::npos, checked_text); \
  } while (false)

namespace pemsim {

template <class Unit>
std::ostream& operator<<(std::ostream& out, Quantity<Unit> quantity) {
  return out << quantity.count();
}

// The message of the UserError that `action` throws.
template <class Action>
std::string ErrorOf(Action action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return "no error";
}

// Equal to a number within `share` of `expected`.
inline doctest::Approx Near(double expected, double share) {
  return doctest::Approx(expected).epsilon(share);
}

}  // namespace pemsim
