// Device allocations and their contents.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "memory/host_pages.h"
#include "sim/footprint.h"
#include "sim/units.h"

namespace pemsim {

struct Allocation {
  Address base;
  Bytes requested;
  Bytes size;  // With what a card adds: it is rounded up to 32 bytes, and most have 32 more.
  HostPages pages;
  mutable bool holds_input = false;  // The host has copied data into it.

  bool Holds(Address address, Bytes length) const {
    return address >= base && address <= base + size && length <= base + size - address;
  }
  std::byte* At(Address address) const { return pages.data() + (address - base).count(); }
};

class GlobalMemory {
 public:
  static constexpr int64_t kAlignment = 512;
  static constexpr Bytes kSpareBytes{32};

  struct Extent {
    Address base;
    Bytes requested;

    bool operator==(const Extent&) const = default;
  };

  GlobalMemory(Address base, Bytes capacity) : first_(base), next_(base), capacity_(capacity) {}

  // Empty if the device is full; throws std::bad_alloc if the host is. Addresses are never reused, so a stale
  // pointer always faults.
  std::optional<Address> Allocate(Bytes size, Bytes spare = kSpareBytes);
  // False unless `base` is the start of a live allocation.
  bool Free(Address base);

  std::vector<Extent> Extents() const;
  // Makes these the allocations, as they were in another process. New ones hold poison.
  void Restore(const std::vector<Extent>& extents);

  Bytes capacity() const { return capacity_; }
  Bytes used() const { return used_; }

  // Whether `address` is or once was in an allocation, or between two.
  bool Covers(Address address) const { return address >= first_ && address < next_; }

  // The allocation that holds `address`, or null.
  const Allocation* Find(Address address) const;

  // The allocation that holds all of `access`. Otherwise throws KernelFault, saying what `who` did wrong.
  const Allocation& Check(const Access& access, std::string_view who) const;

  // Why [address, address + length) is in no allocation.
  std::string ExplainMiss(Address address, Bytes length) const;

 private:
  // The last allocation that starts at or below `address`, or null.
  const Allocation* Below(Address address) const;

  Address first_;
  Address next_;
  Bytes capacity_;
  Bytes used_;
  std::map<Address, Allocation> allocations_;
};

}  // namespace pemsim
