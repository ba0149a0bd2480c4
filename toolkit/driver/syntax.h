// Recognises kernel definitions and launches among tokens. Positions are token indices.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/driver/tokens.h"

namespace pemsim {

// What pemsim/keywords.h makes of __global__, __aicore__, __mix__ and __kfc_workspace__.
inline constexpr std::string_view kKernelMark = "__pemsim_kernel";
inline constexpr std::string_view kDeviceMark = "__pemsim_device";
inline constexpr std::string_view kCoresMark = "__pemsim_cores";
inline constexpr std::string_view kWorkspaceMark = "__pemsim_workspace";

struct KernelSyntax {
  struct Parameter {
    int64_t position;  // Of its name, or of the token before which a name would go.
    bool is_named;
  };

  std::string
      name;  // Empty if no other file can call it by name alone, as with a template or a static kernel.
  std::vector<Parameter> parameters;
  std::optional<size_t> workspace;  // The parameter that is marked as such.
  std::optional<size_t> pack;
  std::string_view identifier;
  bool is_template = false;
  std::string cores;  // The arguments of __mix__, if it is there.
  int64_t body = 0;
  int64_t body_end = 0;
};

struct LaunchSyntax {
  int64_t callee;
  int64_t config_end;  // The first of `>>>`.
  int64_t arguments_end;
};

struct Syntax {
  std::vector<std::string_view> tokens;

  int64_t size() const { return std::ssize(tokens); }
  // Empty outside the text.
  std::string_view operator[](int64_t i) const {
    return i >= 0 && i < size() ? tokens[i] : std::string_view();
  }

  // The bracket that matches the one at `open`; size() if there is none.
  int64_t Closer(int64_t open) const;
  // Tokens [begin, end) on one line.
  std::string Spelling(int64_t begin, int64_t end) const;

  // Whether this starts `[aicore]` or `[host, aicore]`.
  bool IsDeviceAttribute(int64_t i) const;
  bool OpensLaunch(int64_t i) const;

  std::optional<LaunchSyntax> LaunchAt(int64_t open) const;
  // Empty for a declaration that is not a definition.
  std::optional<KernelSyntax> KernelAt(int64_t mark) const;
};

}  // namespace pemsim
