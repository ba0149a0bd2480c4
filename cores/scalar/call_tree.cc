#include "cores/scalar/call_tree.h"

#include <algorithm>

namespace pemsim {

const Routine& CallTree::Enter(const DecodedFunction& code, const Routine* parent, Site caller) {
  for (const Routine* outer = parent; outer != nullptr; outer = outer->parent) {
    if (outer->code == &code) return *outer;
  }
  if (const auto known = routines_.find({&code, caller}); known != routines_.end()) return known->second;
  // Chains of calls can multiply without bound. Past this many sites, new ones lose their callers.
  constexpr size_t kMaxSites = 1 << 20;
  if (parent != nullptr && result_.sites.size() > kMaxSites) return Enter(code, nullptr, kNoSite);

  const Routine routine{&code, parent, caller, static_cast<Site>(result_.sites.size())};
  const int64_t last_word = std::ssize(code.ops) - 2;
  for (int64_t word = 0; word < std::ssize(code.ops); ++word) {
    result_.origins.push_back({code.function->start + kWordSize * std::min(word, last_word), caller});
  }
  result_.sites.resize(result_.origins.size());
  return routines_.emplace(std::pair(&code, caller), routine).first->second;
}

}  // namespace pemsim
