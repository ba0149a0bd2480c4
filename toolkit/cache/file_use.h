// What some work did with one path, and what was there when it first came to it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace pemsim {

// What lstat says. The change time moves with every write, and cannot be set back.
struct FileStamp {
  uint64_t mode = 0;  // 0 if nothing is there.
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t changed_ns = 0;
  int64_t modified_ns = 0;

  static FileStamp Of(const std::string& path);
  bool exists() const { return mode != 0; }
  auto operator<=>(const FileStamp&) const = default;
};

// Each includes the ones before it.
enum class Use : uint8_t { kLookup, kRead, kList, kWrite };

struct FileUse {
  FileStamp before;
  Use use = Use::kLookup;
};

// By absolute path. No path leads through a link: each folder and link on the way has an entry of its own.
using FileUses = std::map<std::string, FileUse>;

}  // namespace pemsim
