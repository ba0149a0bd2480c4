#include "toolkit/driver/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "sim/finding.h"
#include "sim/text.h"
#include "toolkit/driver/kernel_types.h"
#include "toolkit/driver/rewriter.h"
#include "toolkit/driver/toolchain.h"

namespace pemsim {
namespace {

using Path = std::filesystem::path;

// Inferred types must not depend on the user's optimisation level.
constexpr const char* kInferenceLevel = "-O2";

struct Unit {
  std::string source;
  std::string bundle_symbol;
  Rewritten host;
  std::future<Path> host_object;
  std::array<Toolchain::Bitcode, kCoreKinds.size()> bitcode;
  std::set<std::string> device_files;
};

std::string Absolute(const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); }

// Runs `step` for each kind at once. The first kind's error wins, since the passes mostly fail alike.
template <class Step>
void ForEachKind(const std::vector<CoreKind>& kinds, const Step& step) {
  std::vector<std::future<void>> steps;
  steps.reserve(kinds.size());
  for (const CoreKind kind : kinds) steps.push_back(std::async(std::launch::async, step, kind));
  for (std::future<void>& running : steps) running.get();
}

class Build {
 public:
  Build(const Installation& installation, const CompileOptions& options) : tools_(installation, options) {}

  std::set<std::string> Run() {
    const CompileOptions& options = tools_.options();
    for (const std::string& source : options.sources) Scan(source);
    if (std::ranges::any_of(units_, [](const Unit& unit) { return unit.host.may_use_cube; }))
      kinds_.push_back(CoreKind::kCube);
    for (Unit& unit : units_) Compile(unit);
    if (options.product == CompileOptions::Product::kDeviceBundle) {
      if (!units_[0].host.has_kernels) throw UserError(fmt::format("{} defines no kernel", units_[0].source));
      ReplaceFile(options.output, SerializeBundle(MakeBundle(units_[0])));
    } else {
      Link();
    }
    std::set<std::string> files;
    for (const Unit& unit : units_) {
      for (const std::string& file : unit.host.files) files.insert(std::filesystem::absolute(file));
      for (const std::string& file : unit.device_files) files.insert(std::filesystem::absolute(file));
    }
    return files;
  }

 private:
  void Scan(const std::string& source) {
    const CompileOptions& options = tools_.options();
    const std::string text = tools_.Preprocess(source, std::nullopt);
    const std::string symbol =
        "__pemsim_bundle_" + Fingerprint(Absolute(source) + Absolute(options.output) + DeviceFlags());
    units_.push_back({source, symbol, RewriteForHost(text, symbol)});
  }

  // The host's object is only awaited at the end, but one at a time, to bound the number of compilers.
  void Compile(Unit& unit) {
    if (&unit != units_.data()) (&unit - 1)->host_object.wait();
    if (tools_.options().product != CompileOptions::Product::kDeviceBundle) {
      unit.host_object = std::async(std::launch::async, [this, &unit] {
        return unit.host.changed ? tools_.CompileHost(unit.host.text) : tools_.CompilePlain(unit.source);
      });
    }
    if (!unit.host.has_kernels && (!unit.host.has_device_code || units_.size() == 1)) return;
    std::array<std::set<std::string>, kCoreKinds.size()> files;
    ForEachKind(kinds_, [&](CoreKind kind) {
      Rewritten device = RewriteForDevice(tools_.Preprocess(unit.source, kind));
      unit.bitcode[Index(kind)] = tools_.CompileDevice(device.text, kind);
      files[Index(kind)] = std::move(device.files);
    });
    for (std::set<std::string>& of_kind : files) unit.device_files.merge(of_kind);
  }

  void Link() {
    std::vector<Path> objects;
    for (Unit& unit : units_) {
      if (unit.host.has_kernels)
        objects.push_back(tools_.Embed(unit.bundle_symbol, SerializeBundle(MakeBundle(unit))));
    }
    for (Unit& unit : units_) objects.push_back(unit.host_object.get());
    tools_.LinkHost(objects);
  }

  // Each source is linked alone if it can be, since kernels in different files often reuse a class's name.
  std::string LinkDevice(const Unit& unit, CoreKind kind, const std::string& optimization) const {
    std::vector<Path> others;
    for (const Unit& other : units_) {
      if (&other != &unit && !other.bitcode[Index(kind)].file.empty())
        others.push_back(other.bitcode[Index(kind)].file);
    }
    return tools_.LinkDevice(unit.bitcode[Index(kind)].file, others, kind, optimization);
  }

  static void RefuseUninitialized(const Unit& unit, CoreKind kind, const Image& image) {
    for (const std::string& symbol : unit.bitcode[Index(kind)].uninitialized) {
      if (!image.HasVariable(symbol)) continue;
      throw UserError(
          fmt::format("{}: a kernel uses the global {}, which is initialised at run time; make it constexpr "
                      "or pass it as an argument",
                      unit.source, DisplayName(symbol)));
    }
  }

  Bundle MakeBundle(const Unit& unit) const {
    const CompileOptions& options = tools_.options();
    Bundle bundle{.auto_sync = options.auto_sync,
                  .compiler = Toolchain::CompilerVersion(),
                  .optimization = options.optimization,
                  .flags = DeviceFlags(),
                  .library_folders = tools_.LibraryFolders()};
    const bool relinks = unit.host.may_use_cube && options.optimization != kInferenceLevel;
    Images images;
    ForEachKind(kinds_, [&](CoreKind kind) {
      bundle.elf[Index(kind)] = LinkDevice(unit, kind, options.optimization);
      images[Index(kind)].emplace(relinks ? LinkDevice(unit, kind, kInferenceLevel)
                                          : bundle.elf[Index(kind)]);
      RefuseUninitialized(unit, kind, *images[Index(kind)]);
    });
    bundle.kernels = FindKernels(images);
    for (const CoreKind kind : kCoreKinds) {
      const auto runs_there = [kind](const KernelEntry& kernel) {
        return CoresPerBlock(kernel.type, kind) > 0;
      };
      if (std::ranges::none_of(bundle.kernels, runs_there)) bundle.elf[Index(kind)].clear();
    }
    if (options.debug) StampSources(bundle);
    return bundle;
  }

  void StampSources(Bundle& bundle) const {
    for (const Unit& unit : units_) {
      for (const std::string& file : unit.device_files) {
        std::error_code missing;
        if (bundle.IsLibraryFile(Absolute(file))) continue;
        bundle.sources.push_back({Absolute(file), std::filesystem::is_regular_file(file, missing)
                                                      ? Fingerprint(ReadFile(file))
                                                      : ""});
      }
    }
  }

  std::string DeviceFlags() const {
    const CompileOptions& options = tools_.options();
    std::vector<std::string> flags = {options.standard};
    if (options.debug) flags.emplace_back("-g");
    if (!options.auto_sync) flags.emplace_back("--cce-auto-sync=off");
    flags.insert(flags.end(), options.preprocessor.begin(), options.preprocessor.end());
    return Join(flags, " ");
  }

  Toolchain tools_;
  std::vector<CoreKind> kinds_ = {CoreKind::kVector};
  std::vector<Unit> units_;  // Destroyed first: its futures still use the toolchain.
};

}  // namespace

std::set<std::string> Compile(const Installation& installation, const CompileOptions& options) {
  return Build(installation, options).Run();
}

}  // namespace pemsim
