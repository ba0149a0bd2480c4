// Files that only save time: work gives the same result with one as without, so nothing depends on them.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace pemsim {

// Within the cache.
inline constexpr const char* kShortcutsFolder = "shortcuts";

// Returns the file's contents, or nothing if there can be no such file.
using ShortcutMaker = std::function<std::optional<std::string>()>;

// The file for `key`, which must hold all that goes into it. It is made only when it is asked for again,
// since work that is done once would pay for it and gain nothing. Only the latest few are kept, so another
// process may remove it at any time.
std::optional<std::filesystem::path> Shortcut(const std::string& key, const ShortcutMaker& make);

}  // namespace pemsim
