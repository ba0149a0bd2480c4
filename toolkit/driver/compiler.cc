#include "toolkit/driver/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <iterator>
#include <set>

#include "sim/finding.h"
#include "sim/text.h"
#include "toolkit/driver/bundler.h"
#include "toolkit/driver/each_kind.h"
#include "toolkit/driver/launchers.h"
#include "toolkit/driver/rewriter.h"
#include "toolkit/driver/toolchain.h"

namespace pemsim {
namespace {

using Path = std::filesystem::path;
using Product = CompileOptions::Product;

struct Unit {
  std::string source;
  std::string bundle_symbol;
  Rewritten host;
  std::shared_future<Path> host_object;
};

std::string Absolute(const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); }

bool IncludesLaunchHeader(const std::string& source) {
  const std::string text = ReadFile(source);
  return std::ranges::any_of(Split(text, '\n'), [](std::string_view line) {
    return Trimmed(line).starts_with("#include") && line.find(kLauncherPrefix) != std::string_view::npos;
  });
}

std::string EscapedForMake(const std::string& path) {
  return ReplacedAll(ReplacedAll(ReplacedAll(path, "$", "$$"), " ", "\\ "), "#", "\\#");
}

void WriteDependencies(const CompileOptions& options, const std::set<std::string>& files) {
  std::string rule =
      options.dependency_target.empty() ? EscapedForMake(options.output) : options.dependency_target;
  rule += ":";
  for (const std::string& file : files) rule += " \\\n  " + EscapedForMake(file);
  ReplaceFile(options.dependency_file, rule + "\n");
}

class Build {
 public:
  Build(const Installation& installation, const CompileOptions& options)
      : options_(options), tools_(installation, options) {
    rewriting_.argument_records = options.argument_records;
    rewriting_.workspace_by_name = options.Defines("ASCENDC_CPU_DEBUG");
    rewriting_.default_cores = options.default_cores;
    rewriting_.tiling_key_argument = options.Defines("ASCENDC_CPU_DEBUG");
    rewriting_.workspace_from_end = options.workspace_from_end;
    if (options.Defines("HAVE_WORKSPACE"))
      rewriting_.workspace_from_end = options.Defines("HAVE_TILING") ? 2 : 1;
  }

  std::set<std::string> Run() {
    ScanSources();
    for (Unit& unit : units_) {
      if (options_.product != Product::kDeviceBundle) StartHost(unit);
      CompileDevice(unit);
    }
    RefuseOverwritingInputs();
    if (options_.product == Product::kDeviceBundle) {
      if (!units_[0].host.has_kernels) throw UserError(fmt::format("{} defines no kernel", units_[0].source));
      ReplaceFile(options_.output, SerializeBundle(MakeBundle(tools_, device_units_[0], device_units_)));
    } else {
      Link();
    }
    if (!options_.launch_headers.empty()) WriteHeaders(options_.launch_headers);
    return files_;
  }

 private:
  void RefuseOverwritingInputs() const {
    std::vector<std::string> inputs(files_.begin(), files_.end());
    for (size_t i = 0; i < options_.linker.size(); ++i) {
      const bool is_value = i > 0 && (options_.linker[i - 1] == "-l" || options_.linker[i - 1] == "-Xlinker");
      if (!is_value) inputs.push_back(options_.linker[i]);
    }
    RefuseOverwriting(options_.output, inputs);
    if (options_.writes_dependencies) RefuseOverwriting(options_.dependency_file, inputs);
  }

  // Sources that include a launcher's header come last, once the others' headers have been written.
  void ScanSources() {
    std::vector<std::string> callers;
    if (options_.sources.size() > 1)
      std::ranges::copy_if(options_.sources, std::back_inserter(callers), IncludesLaunchHeader);
    rewriting_.launchers = !callers.empty() || !options_.launch_headers.empty();
    for (const std::string& source : options_.sources) {
      if (std::ranges::find(callers, source) == callers.end()) Scan(source);
    }
    if (!callers.empty()) WriteHeaders(tools_.GeneratedHeaders());
    for (const std::string& source : callers) Scan(source);
  }

  void Scan(const std::string& source) {
    const std::string text = tools_.Preprocess(
        source, options_.product == Product::kDeviceBundle ? Pass(CoreKind::kVector) : std::nullopt);
    const std::string symbol =
        "__pemsim_bundle_" + Fingerprint(Absolute(source) + Absolute(options_.output) + DeviceFlags());
    units_.push_back({source, symbol, RewriteForHost(text, symbol, rewriting_)});
    NoteFiles(units_.back().host.files);
  }

  void NoteFiles(const std::set<std::string>& files) {
    for (const Path file : files) {
      if (!tools_.IsGenerated(file)) files_.insert(std::filesystem::absolute(file));
    }
  }

  void WriteHeaders(const Path& folder) {
    for (Unit& unit : units_) {
      if (unit.host.has_kernels) WriteLaunchHeaders(ReadFile(StartHost(unit).get()), folder);
    }
  }

  // The host's objects are made in the background, but one at a time, to bound the number of compilers.
  const std::shared_future<Path>& StartHost(Unit& unit) {
    if (unit.host_object.valid()) return unit.host_object;
    for (const Unit& other : units_) {
      if (other.host_object.valid()) other.host_object.wait();
    }
    return unit.host_object = std::async(std::launch::async, [this, source = unit.source, host = unit.host] {
             return host.changed ? tools_.CompileHost(host.text) : tools_.CompilePlain(source);
           });
  }

  void CompileDevice(const Unit& unit) {
    const bool may_serve_others = options_.relocatable || units_.size() > 1;
    if (!unit.host.has_kernels && !(unit.host.has_device_code && may_serve_others)) return;
    const bool with_cube = options_.relocatable ||
                           std::ranges::any_of(units_, [](const Unit& any) { return any.host.may_use_cube; });
    DeviceUnit compiled{unit.source, unit.host.has_kernels ? unit.bundle_symbol : "", unit.host.may_use_cube};
    std::array<std::set<std::string>, kCoreKinds.size()> files;
    // No vector core is there to be a Matmul object's client.
    const std::vector<std::string> flags(unit.host.is_cube_only ? 1 : 0, "-D__PEMSIM_CUBE_ONLY__");
    ForEachKind(with_cube, [&](CoreKind kind) {
      Rewritten device =
          RewriteForDevice(tools_.Preprocess(unit.source, kind, flags) + options_.epilogue, rewriting_);
      compiled.bitcode[Index(kind)] = tools_.CompileDevice(device.text, kind);
      files[Index(kind)] = std::move(device.files);
    });
    files[0].merge(files[1]);
    NoteFiles(files[0]);
    compiled.bundle = Describe(files[0]);
    device_units_.push_back(std::move(compiled));
  }

  Bundle Describe(const std::set<std::string>& files) const {
    Bundle bundle{.auto_sync = options_.auto_sync,
                  .compiler = Toolchain::CompilerVersion(),
                  .optimization = options_.optimization,
                  .flags = DeviceFlags(),
                  .library_folders = tools_.LibraryFolders()};
    for (const std::string& file : files) {
      std::error_code missing;
      if (!options_.debug || tools_.IsGenerated(file) || bundle.IsLibraryFile(Absolute(file))) continue;
      bundle.sources.push_back({Absolute(file), std::filesystem::is_regular_file(file, missing)
                                                    ? Fingerprint(ReadFile(file))
                                                    : ""});
    }
    return bundle;
  }

  void Link() {
    if (options_.product != Product::kObject) {
      for (const std::string& input : options_.linker)
        std::ranges::move(DeviceUnitsIn(input), std::back_inserter(device_units_));
    }
    std::vector<Path> objects;
    for (const DeviceUnit& unit : device_units_) {
      if (options_.relocatable && options_.product == Product::kObject) {
        objects.push_back(tools_.Carry(SerializeDeviceUnit(unit)));
      } else if (!unit.bundle_symbol.empty()) {
        objects.push_back(
            tools_.Embed(unit.bundle_symbol, SerializeBundle(MakeBundle(tools_, unit, device_units_))));
      }
    }
    for (const Unit& unit : units_) objects.push_back(unit.host_object.get());
    tools_.LinkHost(objects);
  }

  std::string DeviceFlags() const {
    std::vector<std::string> flags = {options_.standard};
    if (options_.debug) flags.emplace_back("-g");
    if (!options_.auto_sync) flags.emplace_back("--cce-auto-sync=off");
    flags.insert(flags.end(), options_.preprocessor.begin(), options_.preprocessor.end());
    return Join(flags, " ");
  }

  const CompileOptions& options_;
  Toolchain tools_;
  RewriteOptions rewriting_;
  std::set<std::string> files_;
  std::vector<DeviceUnit> device_units_;
  std::vector<Unit> units_;  // Destroyed first: its futures still use the toolchain.
};

}  // namespace

void Compile(const Installation& installation, const CompileOptions& options) {
  const std::set<std::string> files = Build(installation, options).Run();
  if (options.writes_dependencies && !options.sources.empty()) WriteDependencies(options, files);
}

}  // namespace pemsim
