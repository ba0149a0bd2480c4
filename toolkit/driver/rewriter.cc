#include "toolkit/driver/rewriter.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "sim/text.h"
#include "toolkit/driver/launchers.h"
#include "toolkit/driver/syntax.h"

namespace pemsim {
namespace {

// Its section is not loaded: among the constants it would move them across cache lines, and change cycles.
std::string ArgumentRecord(const std::vector<std::string>& parameters) {
  std::string layout;
  std::string kinds;
  for (const std::string& parameter : parameters) {
    layout += fmt::format("sizeof({0}), alignof(decltype({0})), ", parameter);
    kinds += fmt::format(" ::pemsim::ArgumentKind<__remove_cvref(decltype({}))>::kCode,", parameter);
  }
  return fmt::format(
      " __attribute__((used, retain, section(\".pemsim.arguments\")))"
      " static const struct __attribute__((packed)) {{ uint64_t mark;"
      " char symbol[sizeof(__FUNCDNAME__)]; uint32_t layout[{}]; }}"
      " __pemsim_record = {{::pemsim::kArgumentRecordMark, __FUNCDNAME__, {{{}0,{}}}}};",
      3 * parameters.size() + 1, layout, kinds);
}

class Rewriter {
 public:
  // An empty `bundle_symbol` means a device pass.
  Rewriter(std::string_view text, std::string bundle_symbol, RewriteOptions options)
      : text_(text), bundle_symbol_(std::move(bundle_symbol)), options_(std::move(options)) {
    Tokens tokens = Tokenize(text);
    result_.files = std::move(tokens.files);
    syntax_.tokens = std::move(tokens.tokens);
  }

  Rewritten Run() && {
    for (int64_t i = 0; i < syntax_.size(); ++i) {
      const std::string_view token = syntax_[i];
      if (token == kKernelMark) RewriteKernel(i);
      if (token == "<" && syntax_.OpensLaunch(i)) RewriteLaunch(i);
      if (token == kCoresMark) Remove(i, syntax_.Closer(i + 1));
      if (token == kWorkspaceMark) Remove(i, i);
      if (token == kDeviceMark) RemoveDeviceMark(i, i);
      if (token == "[" && syntax_.IsDeviceAttribute(i)) RemoveDeviceMark(i, syntax_.Closer(i));
    }
    if (options_.launchers) AddLaunchers();
    if (result_.has_kernels && !bundle_symbol_.empty()) {
      edits_[0].before.insert(
          0, fmt::format(R"(extern "C" __attribute__((visibility("hidden"))) const char {}[]; )",
                         bundle_symbol_));
    }
    result_.changed = !edits_.empty();
    result_.text = Apply();
    return std::move(result_);
  }

 private:
  struct Edit {
    std::string before;
    bool removes = false;
    std::string after;
  };

  void Remove(int64_t first, int64_t last) {
    for (int64_t i = first; i <= std::min(last, syntax_.size() - 1); ++i) edits_[i].removes = true;
  }

  void RemoveDeviceMark(int64_t first, int64_t last) {
    Remove(first, last);
    result_.has_device_code = true;
  }

  void RewriteLaunch(int64_t open) {
    const std::optional<LaunchSyntax> launch = syntax_.LaunchAt(open);
    if (!launch) return;
    edits_[launch->callee].before +=
        fmt::format("(::pemsim::Configure({}), ", syntax_.Spelling(open + 3, launch->config_end));
    Remove(open, launch->config_end + 2);
    // A launch whose value is used gives a status. Only beside launchers is that so of one that is returned.
    const std::string_view before = syntax_[launch->callee - 1];
    const bool gives_status = before == "(" || before == "=" || (before == "return" && options_.launchers);
    edits_[launch->arguments_end].after += gives_status ? ", 0U)" : ")";
  }

  void RewriteKernel(int64_t mark) {
    Remove(mark, mark);
    std::optional<KernelSyntax> kernel = syntax_.KernelAt(mark);
    if (!kernel) return;
    if (kernel->cores.empty()) kernel->cores = options_.default_cores;
    if (!kernel->workspace) kernel->workspace = UnmarkedWorkspace(*kernel);
    result_.has_kernels = result_.has_device_code = true;
    result_.may_use_cube |= kernel->cores != "0, 1";
    const bool is_cube = kernel->cores == "1, 0" || DeclaresInBody(*kernel, "KERNEL_TYPE_AIC_ONLY");
    may_be_mixed_ |= !is_cube && kernel->cores != "0, 1";
    result_.is_cube_only = (result_.is_cube_only || is_cube) && !may_be_mixed_;
    if (kernel->pack && kernel->pack != kernel->parameters.size() - 1) {
      edits_[kernel->body].after += R"( static_assert(false, "a kernel's parameter pack must come last"); )";
    } else if (bundle_symbol_.empty()) {
      AddDeviceEntry(mark, *kernel);
    } else {
      ReplaceBodyWithLaunch(*kernel);
    }
  }

  bool DeclaresInBody(const KernelSyntax& kernel, std::string_view type) const {
    return std::count(syntax_.tokens.begin() + kernel.body, syntax_.tokens.begin() + kernel.body_end, type) >
           0;
  }

  std::optional<size_t> UnmarkedWorkspace(const KernelSyntax& kernel) const {
    const size_t count = kernel.parameters.size();
    if (options_.workspace_from_end > 0 && options_.workspace_from_end <= count)
      return count - options_.workspace_from_end;
    const auto is_matmul = [](const std::string& file) { return file.ends_with("/lib/matmul_intf.h"); };
    if (!options_.workspace_by_name || std::ranges::none_of(result_.files, is_matmul)) return std::nullopt;
    for (size_t i = 0; i < count; ++i) {
      if (Lowercase(syntax_[kernel.parameters[i].position]).starts_with("workspace")) return i;
    }
    return std::nullopt;
  }

  // Unnamed ones get a name, so that the arguments are laid out as the signature says.
  std::vector<std::string> NameParameters(const KernelSyntax& kernel) {
    std::vector<std::string> names;
    for (const auto& [position, is_named] : kernel.parameters) {
      names.push_back(is_named ? std::string(syntax_[position]) : fmt::format("__pemsim_{}", names.size()));
      if (!is_named) edits_[position].before += " " + names.back();
    }
    return names;
  }

  void ReplaceBodyWithLaunch(const KernelSyntax& kernel) {
    std::string call = fmt::format(" ::pemsim::LaunchKernel({}, __FUNCDNAME__", bundle_symbol_);
    if (options_.tiling_key_argument) call += ", ::pemsim::TilingKey()";
    for (const std::string& parameter : NameParameters(kernel)) call += fmt::format(", {}", parameter);
    edits_[kernel.body].after += call + (kernel.pack ? "...);" : ");");
    Remove(kernel.body + 1, kernel.body_end - 1);
    if (!kernel.name.empty()) named_kernels_.emplace(kernel.name, kernel);
  }

  // A launcher has C linkage, so overloaded kernels get none.
  void AddLaunchers() {
    for (const auto& [name, kernel] : named_kernels_) {
      if (named_kernels_.count(name) == 1)
        edits_[kernel.body_end].after += LauncherDefinition(name, kernel.parameters.size());
    }
  }

  void AddDeviceEntry(int64_t mark, const KernelSyntax& kernel) {
    edits_[mark].after += "__attribute__((used, retain, noinline))";
    std::string entry = " ::pemsim::Note<::pemsim::NoteKind::kKernel>();";
    if (!kernel.cores.empty()) entry += fmt::format(" ::pemsim::DeclareCores<{}>();", kernel.cores);
    std::vector<std::string> parameters = NameParameters(kernel);
    // A pack cannot be declared again, but it can be a lambda's parameter.
    const std::string opening = kernel.pack ? fmt::format(
                                                  " __pemsim_arguments.CallWithNext<decltype({0})...>([&]("
                                                  "decltype({0})... {0}) __attribute__((always_inline)) {{",
                                                  parameters.back())
                                            : " {";
    if (kernel.pack) parameters.pop_back();
    if (options_.argument_records) entry += ArgumentRecord(parameters);
    entry += " ::pemsim::ArgumentReader __pemsim_arguments; {";
    if (options_.tiling_key_argument)
      entry += " ::pemsim::TilingKey() = __pemsim_arguments.Next<uint64_t>();";
    size_t index = 0;
    for (const std::string& parameter : parameters) {
      std::string value = fmt::format("__pemsim_arguments.Next<decltype({})>()", parameter);
      if (index++ == kernel.workspace) {
        value = fmt::format(
            "::pemsim::SplitWorkspace({}, ::AscendC::SetSysWorkspace, ::AscendC::GetUserWorkspace)", value);
      }
      entry += fmt::format(" decltype({0}) {0} = {1};", parameter, value);
    }
    edits_[kernel.body].after += entry + opening;
    edits_[kernel.body_end].before += kernel.pack ? "});}" : "}}";
  }

  std::string Apply() const {
    std::string out;
    const char* copied = text_.begin();
    bool follows_removal = false;
    for (const auto& [index, edit] : edits_) {
      const std::string_view token = syntax_[index];
      const std::string_view gap(copied, token.begin());
      if (!(follows_removal && edit.removes && gap == " ")) out += gap;
      follows_removal = edit.removes && edit.after.empty();
      out += edit.before;
      if (edit.removes) {
        out.append(std::ranges::count(token, '\n'), '\n');
      } else {
        out += token;
      }
      out += edit.after;
      copied = token.end();
    }
    return out.append(copied, text_.end());
  }

  std::string_view text_;
  std::string bundle_symbol_;
  RewriteOptions options_;
  Syntax syntax_;
  std::multimap<std::string, KernelSyntax> named_kernels_;
  std::map<int64_t, Edit> edits_;
  bool may_be_mixed_ = false;
  Rewritten result_;
};

}  // namespace

Rewritten RewriteForHost(std::string_view preprocessed, const std::string& bundle_symbol,
                         const RewriteOptions& options) {
  return Rewriter(preprocessed, bundle_symbol, options).Run();
}

Rewritten RewriteForDevice(std::string_view preprocessed, const RewriteOptions& options) {
  return Rewriter(preprocessed, "", options).Run();
}

}  // namespace pemsim
