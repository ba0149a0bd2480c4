#include "memory/data_cache.h"

#include <algorithm>

namespace pemsim {
namespace {

CacheTags TagsFor(const Chip& chip, CoreKind kind) {
  const bool cube = kind == CoreKind::kCube;
  const Bytes size = Bytes(1024) * (cube ? chip.cube_dcache_kib : chip.vector_dcache_kib);
  const Bytes line = cube ? chip.cube_dcache_line : chip.vector_dcache_line;
  const int64_t ways = cube ? chip.cube_dcache_ways : chip.vector_dcache_ways;
  return {size.count() / line.count() / ways, ways, line};
}

}  // namespace

DataCache::DataCache(const Chip& chip, CoreKind kind, GlobalMemory& memory, Bus& bus, Notice notice)
    : tags_(TagsFor(chip, kind)), memory_(memory), bus_(bus), notice_(std::move(notice)) {}

std::span<std::byte> DataCache::Backing(Address address, Direction direction) const {
  const Allocation& allocation = *memory_.Find(address);
  const Bytes size = std::min(tags_.line_size(), allocation.base + allocation.size - address);
  notice_(allocation, {Space::kGm, direction, address, size});
  return {allocation.At(address), static_cast<size_t>(size.count())};
}

// The core does not wait for the write-back of a line that it displaces.
CacheTags::Line& DataCache::Allocate(Address address, Cycles now) {
  const CacheTags::Lookup lookup = tags_.Touch(address);
  WriteBack(lookup.victim, now);
  return lookup.line;
}

Cycles DataCache::Fill(const Access& access, Cycles now, Site site) {
  CacheTags::Line& line = Allocate(access.base, now);
  if (line.payload == 0) {
    contents_.emplace_back().bytes.resize(tags_.line_size().count());
    line.payload = std::ssize(contents_);
  }
  Contents& contents = contents_[line.payload - 1];
  const std::span<std::byte> backing = Backing(tags_.AddressOf(line));
  std::ranges::copy(backing, contents.bytes.begin());
  contents.as_filled.assign(backing.begin(), backing.end());
  const Request request{tags_.AddressOf(line), tags_.line_size(), Direction::kRead, access.bypasses_l2, now};
  return bus_.SendOne(now, request, site).done;
}

Cycles DataCache::WriteBack(const CacheTags::Line& line, Cycles now) {
  if (!line.dirty) return now;
  const Address address = tags_.AddressOf(line);
  const Contents& contents = contents_[line.payload - 1];
  const std::span<std::byte> backing = Backing(address, Direction::kWrite);
  bool undoes_another_write = false;
  for (size_t i = 0; i < backing.size(); ++i) {
    undoes_another_write |= contents.bytes[i] == contents.as_filled[i] && backing[i] != contents.as_filled[i];
    backing[i] = contents.bytes[i];
  }
  if (undoes_another_write &&
      std::ranges::count(lost_updates_, contents.last_store, &LostUpdate::store) == 0) {
    lost_updates_.push_back({contents.last_store, address});
  }
  const Request request{address, tags_.line_size(), Direction::kWrite, false, now};
  return bus_.SendOne(now, request, contents.last_store).done;
}

bool DataCache::HoldsStale(Address address) const {
  const CacheTags::Line* line = const_cast<CacheTags&>(tags_).Find(address);  // It changes nothing.
  return line != nullptr &&
         !std::ranges::equal(contents_[line->payload - 1].as_filled, Backing(tags_.AddressOf(*line)));
}

Cycles DataCache::Flush(Address address, Cycles now) {
  CacheTags::Line* line = tags_.Find(address);
  if (line == nullptr) return now;
  const Cycles done = WriteBack(*line, now);
  tags_.Drop(*line);
  return done;
}

Cycles DataCache::FlushAll(Cycles now) {
  Cycles done = now;
  for (CacheTags::Line& line : tags_.lines()) {
    if (!line.valid) continue;
    done = std::max(done, WriteBack(line, now));
    line = {0, 0, 0, line.payload};
  }
  return done;
}

}  // namespace pemsim
