#include "profiler/checks/store_comparison.h"

#include <string_view>

namespace pemsim {

void StoreComparison::Compare(const Store& a, const Store& b, Complaint complain) {
  if (launch_.global_bytes(a.tile.base, Bytes(1)) == nullptr) return complain(false);
  const auto pair = std::make_shared<Pair>(Pair{a.tile, b.tile, std::move(complain)});
  for (const Store& store : {a, b}) {
    if (store.bytes != nullptr || LastEnded(store.transfer) >= store.transfer.id) {
      TakeDigest(*pair, store.bytes, store.tile.base);
    } else {
      waiting_.emplace(store.transfer.id, pair);
    }
  }
}

void StoreComparison::OnStore(const StoreEvent& event) {
  LastEnded(event) = event.id;
  while (const auto waiter = waiting_.extract(event.id)) TakeDigest(*waiter.mapped(), nullptr, Address());
}

void StoreComparison::TakeDigest(Pair& pair, const std::byte* bytes, Address base) const {
  if (bytes == nullptr) {
    base = pair.a.base;
    bytes = launch_.global_bytes(base, pair.a.End() - base);
  }
  size_t digest = 0;
  ForEachShared(pair.a, pair.b, [&](const ByteRange& run) {
    const std::string_view text(reinterpret_cast<const char*>(bytes) + (run.begin - base).count(),
                                (run.end - run.begin).count());
    digest = digest * 31 + std::hash<std::string_view>()(text);
  });
  if (pair.first_digest && *pair.first_digest != digest) pair.complain(true);
  pair.first_digest = digest;
}

}  // namespace pemsim
