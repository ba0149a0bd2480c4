#include "toolkit/driver/rewriter.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "toolkit/driver/syntax.h"

namespace pemsim {
namespace {

class Rewriter {
 public:
  // An empty `bundle_symbol` means a device pass.
  Rewriter(std::string_view text, std::string bundle_symbol)
      : text_(text), bundle_symbol_(std::move(bundle_symbol)) {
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
      if (token == kDeviceMark) RemoveDeviceMark(i, i);
      if (token == "[" && syntax_.IsDeviceAttribute(i)) RemoveDeviceMark(i, syntax_.Closer(i));
    }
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
    edits_[launch->arguments_end].after += ")";
  }

  void RewriteKernel(int64_t mark) {
    Remove(mark, mark);
    const std::optional<KernelSyntax> kernel = syntax_.KernelAt(mark);
    if (!kernel) return;
    result_.has_kernels = result_.has_device_code = true;
    result_.may_use_cube |= kernel->cores != "0, 1";
    if (kernel->has_pack) {
      edits_[kernel->body].after +=
          R"( static_assert(false, "a kernel with a parameter pack is not supported"); )";
    } else if (bundle_symbol_.empty()) {
      AddDeviceEntry(mark, *kernel);
    } else {
      ReplaceBodyWithLaunch(*kernel);
    }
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
    for (const std::string& parameter : NameParameters(kernel)) call += fmt::format(", {}", parameter);
    edits_[kernel.body].after += call + ");";
    Remove(kernel.body + 1, kernel.body_end - 1);
  }

  void AddDeviceEntry(int64_t mark, const KernelSyntax& kernel) {
    edits_[mark].after += "__attribute__((used, retain, noinline))";
    std::string entry = " ::pemsim::Note<::pemsim::NoteKind::kKernel>();";
    if (!kernel.cores.empty()) entry += fmt::format(" ::pemsim::DeclareCores<{}>();", kernel.cores);
    entry += " ::pemsim::ArgumentReader __pemsim_arguments; {";
    for (const std::string& parameter : NameParameters(kernel)) {
      entry += fmt::format(" decltype({0}) {0} = __pemsim_arguments.Next<decltype({0})>();", parameter);
    }
    edits_[kernel.body].after += entry + " {";
    edits_[kernel.body_end].before += "}}";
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
  Syntax syntax_;
  std::map<int64_t, Edit> edits_;
  Rewritten result_;
};

}  // namespace

Rewritten RewriteForHost(std::string_view preprocessed, const std::string& bundle_symbol) {
  return Rewriter(preprocessed, bundle_symbol).Run();
}

Rewritten RewriteForDevice(std::string_view preprocessed) { return Rewriter(preprocessed, "").Run(); }

}  // namespace pemsim
