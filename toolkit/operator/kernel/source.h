// An operator's kernel, as a built library carries it. It is compiled when a call first needs a variant.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace pemsim {

struct FileText {
  std::string path;
  std::string text;
};

// `#include "name"` means the file at `path`, or if that is relative, the toolkit's header of that name.
struct HeaderAlias {
  std::string name;
  std::string path;
};

// Paths are absolute.
struct KernelSource {
  std::string type;  // The operator's.
  std::string file;
  std::string function;
  std::vector<std::string> flags;
  std::vector<FileText> files;  // The source and its headers, as they were when the project was built.
  std::vector<HeaderAlias> aliases;
};

// For CompileOptions::generated_headers. The real files are looked for under `root`.
inline std::map<std::string, std::string> ForwardingHeaders(const std::vector<HeaderAlias>& aliases,
                                                            const std::string& root = "") {
  std::map<std::string, std::string> headers;
  for (const auto& [name, path] : aliases)
    headers[name] = "#include \"" + (path.starts_with('/') ? root : "") + path + "\"\n";
  return headers;
}

inline std::string Uppercase(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

// The vendor's rule from AddCustom to add_custom has changed over time, so names are compared in this form.
inline std::string LooseName(std::string_view name) { return ReplacedAll(Lowercase(name), "_", ""); }

}  // namespace pemsim
