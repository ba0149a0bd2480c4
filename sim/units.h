// Cycles, bytes and addresses as distinct types.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace pemsim {

// A whole number of some unit. Only quantities of the same unit add or compare.
template <class Unit>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(int64_t count) : count_(count) {}

  constexpr int64_t count() const { return count_; }

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.count_ + b.count_); }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.count_ - b.count_); }
  friend constexpr Quantity operator*(Quantity a, int64_t factor) { return Quantity(a.count_ * factor); }

 private:
  int64_t count_ = 0;
};

// Core clock cycles: a duration, or a time since the launch began.
using Cycles = Quantity<struct CycleUnit>;
using Bytes = Quantity<struct ByteUnit>;

// Later than any launch can last.
inline constexpr Cycles kNever(int64_t{1} << 46);

// Time in fractions of a cycle, for rates that do not divide evenly.
using Ticks = Quantity<struct TickUnit>;
inline constexpr int kTickBits = 14;

constexpr Ticks ToTicks(Cycles time) { return Ticks(time.count() << kTickBits); }
constexpr Cycles FloorCycles(Ticks time) { return Cycles(time.count() >> kTickBits); }
constexpr Cycles CeilCycles(Ticks time) { return FloorCycles(time + ToTicks(Cycles(1)) - Ticks(1)); }

// A simulated address. It is never a host pointer.
class Address {
 public:
  constexpr Address() = default;
  constexpr explicit Address(uint64_t value) : value_(value) {}

  constexpr uint64_t value() const { return value_; }

  constexpr auto operator<=>(const Address&) const = default;
  friend constexpr Address operator+(Address base, Bytes offset) {
    return Address(base.value_ + static_cast<uint64_t>(offset.count()));
  }
  friend constexpr Bytes operator-(Address a, Address b) {
    return Bytes(static_cast<int64_t>(a.value_ - b.value_));
  }

 private:
  uint64_t value_ = 0;
};

constexpr int64_t DivideUp(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr int64_t RoundUp(int64_t value, int64_t multiple) { return DivideUp(value, multiple) * multiple; }

// The position of an enumerator in the tables and arrays that follow its enumeration's order.
template <class Enum>
constexpr size_t Index(Enum value) {
  return static_cast<size_t>(value);
}

}  // namespace pemsim
