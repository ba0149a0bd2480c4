#include "toolkit/driver/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>

#include "sim/finding.h"

namespace pemsim {
namespace {

using Product = CompileOptions::Product;

class Arguments {
 public:
  explicit Arguments(std::span<const std::string> all) : rest_(all) {}

  bool empty() const { return rest_.empty(); }
  const std::string& front() const { return rest_.front(); }

  std::string Take() {
    std::string first = front();
    rest_ = rest_.subspan(1);
    return first;
  }

  // Takes `flag value`, `flagvalue` or `--flag=value`.
  std::optional<std::string> TakeValueOf(std::string_view flag) {
    const bool is_long = flag.starts_with("--");
    if (front() == flag) {
      Take();
      if (empty()) throw UserError(fmt::format("{} needs a value", flag));
      return Take();
    }
    if (!front().starts_with(flag) || (is_long && front()[flag.size()] != '=')) return std::nullopt;
    return Take().substr(flag.size() + (is_long ? 1 : 0));
  }

  bool MoveInto(std::vector<std::string>& list, std::initializer_list<std::string_view> flags) {
    for (const std::string_view flag : flags) {
      if (const auto value = TakeValueOf(flag)) {
        list.emplace_back(flag);
        list.push_back(*value);
        return true;
      }
    }
    return false;
  }

 private:
  std::span<const std::string> rest_;
};

std::string Optimization(const std::string& flag) {
  if (flag == "-O" || flag == "-Og") return "-O1";
  if (flag == "-O0" || flag == "-O1" || flag == "-O2" || flag == "-O3") return flag;
  if (flag == "-Os" || flag == "-Oz") return "-O2";
  throw UserError(fmt::format("{} is not supported; use -O0 to -O3", flag));
}

bool TakeValued(Arguments& arguments, CompileOptions& options) {
  if (arguments.MoveInto(options.preprocessor, {"-D", "-U", "-I", "-isystem", "-iquote", "-include"}) ||
      arguments.MoveInto(options.linker, {"-l", "-L", "-Xlinker"})) {
    return true;
  }
  if (const auto output = arguments.TakeValueOf("-o")) {
    options.output = *output;
  } else if (const auto language = arguments.TakeValueOf("-x")) {
    options.all_ascendc = language == "asc" || language == "cce";
  } else if (const auto architecture = arguments.TakeValueOf("--npu-arch")) {
    if (architecture != "dav-2201")
      throw UserError(
          fmt::format("--npu-arch={} is not supported; pemsim simulates dav-2201", *architecture));
  } else {
    return false;
  }
  return true;
}

void ReadFlag(const std::string& flag, CompileOptions& options) {
  if (flag == "-c") {
    options.product = Product::kObject;
  } else if (flag == "-shared" || flag == "--shared") {
    options.product = Product::kSharedLibrary;
  } else if (flag == "--device-only") {
    options.product = Product::kDeviceBundle;
  } else if (flag == "--cce-auto-sync" || flag == "--cce-auto-sync=on" || flag == "--cce-auto-sync=off") {
    options.auto_sync = !flag.ends_with("off");
  } else if (flag.starts_with("-O")) {
    options.optimization = Optimization(flag);
  } else if (flag.starts_with("-std=")) {
    options.standard = flag;
  } else if (flag.starts_with("-Wl,")) {
    options.linker.push_back(flag);
  } else {
    if (flag.starts_with("-g")) options.debug = flag != "-g0";
    options.host.push_back(flag);
  }
}

void Validate(CompileOptions& options) {
  if (options.sources.empty() && options.linker.empty()) throw UserError("no input files");
  const bool per_source = options.product == Product::kObject || options.product == Product::kDeviceBundle;
  if (per_source && options.sources.size() != 1)
    throw UserError("-c and --device-only take exactly one source file");
  if (options.output.empty()) {
    options.output = per_source ? std::filesystem::path(options.sources[0]).stem().string() + ".o" : "a.out";
  }
  for (const std::string& source : options.sources) {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(source, missing))
      throw UserError(fmt::format("{}: no such file", source));
    if (std::filesystem::equivalent(source, options.output, missing)) {
      throw UserError(fmt::format("the output would overwrite the source {}", source));
    }
  }
}

}  // namespace

bool IsSourceFile(std::string_view path) {
  return std::ranges::any_of(std::array{".asc", ".cce", ".cpp", ".cc", ".cxx", ".c"},
                             [&](const char* suffix) { return path.ends_with(suffix); });
}

CompileOptions ParseCompileOptions(const std::vector<std::string>& arguments) {
  CompileOptions options;
  for (Arguments rest(arguments); !rest.empty();) {
    if (TakeValued(rest, options)) continue;
    const std::string argument = rest.Take();
    if (argument.starts_with('-')) {
      ReadFlag(argument, options);
    } else {
      (IsSourceFile(argument) ? options.sources : options.linker).push_back(argument);
    }
  }
  Validate(options);
  return options;
}

}  // namespace pemsim
