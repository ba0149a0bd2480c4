#include "toolkit/driver/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <iterator>
#include <set>

#include "sim/finding.h"
#include "support/text.h"
#include "toolkit/driver/bundler.h"
#include "toolkit/driver/each_kind.h"
#include "toolkit/driver/launch_syntax.h"
#include "toolkit/driver/launchers.h"
#include "toolkit/driver/toolchain.h"

namespace pemsim {
namespace {

constexpr int32_t kPeersOnCard = 2;

using Path = std::filesystem::path;
using Product = CompileOptions::Product;

struct Unit {
  std::string source;
  std::string bundle_symbol;
  Rewritten marks;
  std::shared_future<SourceSurvey> survey;
  std::shared_future<Path> host_object;

  const std::vector<KernelSignature>& kernels() const { return survey.get().kernels; }
};

struct DevicePass {
  Bitcode bitcode;
  std::set<std::string> files;
};

bool IsCubeOnly(const KernelSignature& kernel) {
  return kernel.cores == kCubeOnly || kernel.body_type == "KERNEL_TYPE_AIC_ONLY";
}
bool IsVectorOnly(const KernelSignature& kernel) {
  return kernel.cores == kVectorOnly &&
         (kernel.body_type.empty() || kernel.body_type == "KERNEL_TYPE_AIV_ONLY");
}

bool MayUseCube(const Unit& unit) { return !std::ranges::all_of(unit.kernels(), IsVectorOnly); }

// Then no vector core is there to be a Matmul object's client.
bool HasNoMixedKernel(const Unit& unit) {
  const auto has_one_kind = [](const KernelSignature& kernel) {
    return IsCubeOnly(kernel) || IsVectorOnly(kernel);
  };
  return std::ranges::any_of(unit.kernels(), IsCubeOnly) && std::ranges::all_of(unit.kernels(), has_one_kind);
}

// The vendor's compiler infers the cores only of a kernel that is alone in its .asc file. A template may be
// there just for another kernel to call.
std::string UntypedKernelMessage(const Unit& unit) {
  std::vector<KernelSignature> kernels = unit.kernels();
  std::erase_if(kernels, [](const KernelSignature& kernel) { return kernel.is_template; });
  if (kernels.size() < 2 || !unit.source.ends_with(".asc")) return "";
  std::string message;
  for (const KernelSignature& kernel : kernels) {
    if (kernel.cores.is_declared() || !kernel.body_type.empty()) continue;
    message += fmt::format(
        "{}:{}: error: {} shares its file with other kernels, so its cores are not inferred. Declare it "
        "__vector__, __cube__ or __mix__(1, 2) [a card's compiler refuses this]\n",
        kernel.file, kernel.line, kernel.name);
  }
  return message;
}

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

std::vector<std::string> LauncherCallers(const CompileOptions& options) {
  std::vector<std::string> callers;
  if (options.sources.size() > 1)
    std::ranges::copy_if(options.sources, std::back_inserter(callers), IncludesLaunchHeader);
  return callers;
}

CompileOptions WithLaunchers(CompileOptions options) {
  options.has_launchers = !options.launch_headers.empty() || !LauncherCallers(options).empty();
  return options;
}

class Build {
 public:
  Build(const Installation& installation, const CompileOptions& options)
      : options_(WithLaunchers(options)), tools_(installation, options_) {}

  std::set<std::string> Run() {
    ScanSources();
    for (Unit& unit : units_) {
      if (options_.product != Product::kDeviceBundle) StartHost(unit);
      CompileDevice(unit);
    }
    RefuseOverwritingInputs();
    if (options_.product == Product::kDeviceBundle) {
      if (units_[0].kernels().empty()) throw UserError(fmt::format("{} defines no kernel", units_[0].source));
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
    const std::vector<std::string> callers = LauncherCallers(options_);
    for (const std::string& source : options_.sources) {
      if (std::ranges::find(callers, source) == callers.end()) Scan(source);
    }
    if (!callers.empty()) WriteHeaders(tools_.GeneratedHeaders());
    for (const std::string& source : callers) Scan(source);
  }

  void Scan(const std::string& source) {
    const Pass pass = options_.product == Product::kDeviceBundle ? Pass(CoreKind::kVector) : std::nullopt;
    Unit& unit = units_.emplace_back(
        source,
        "__pemsim_bundle_" + Fingerprint(Absolute(source) + Absolute(options_.output) + DeviceFlags()),
        tools_.Rewrite(tools_.Preprocess(source, pass)));
    NoteFiles(unit.marks.files);
    // One at a time, to bound the number of compilers.
    if (units_.size() > 1) units_[units_.size() - 2].survey.wait();
    unit.survey = std::async(std::launch::async, [this, &unit, pass] {
      if (!unit.marks.names_kernels) return SourceSurvey();
      return options_.launch_headers.empty() ? tools_.SurveyKernels(unit.marks, pass)
                                             : SurveyAsDevice(unit.source);
    });
  }

  // A kernel that only its launcher calls may be hidden from the host, as by #if __CCE_AICORE__ >= 220.
  SourceSurvey SurveyAsDevice(const std::string& source) const {
    return tools_.SurveyKernels(tools_.Rewrite(tools_.Preprocess(source, CoreKind::kVector)),
                                CoreKind::kVector);
  }

  void NoteFiles(const std::set<std::string>& files) {
    for (const Path file : files) {
      if (!tools_.IsGenerated(file)) files_.insert(std::filesystem::absolute(file));
    }
  }

  void WriteHeaders(const Path& folder) {
    for (const Unit& unit : units_) {
      if (!unit.kernels().empty()) WriteLaunchHeaders(unit.kernels(), folder);
    }
  }

  // The host's objects are made in the background, but one at a time, to bound the number of compilers.
  void StartHost(Unit& unit) {
    for (const Unit& other : units_) {
      if (other.host_object.valid()) other.host_object.wait();
    }
    unit.host_object = std::async(std::launch::async, [this, &unit] {
      if (unit.marks.is_plain()) return tools_.CompilePlain(unit.source);
      if (!options_.has_launchers) return tools_.CompileHost(unit.marks, unit.bundle_symbol);
      const std::string launchers =
          LauncherDefinitions(unit.kernels(), unit.bundle_symbol, options_.convention);
      return tools_.CompileHost(tools_.Rewrite(unit.marks.original + launchers), unit.bundle_symbol);
    });
  }

  void RefuseUntypedKernels(const Unit& unit) const {
    const std::string message = options_.Defines("ASCENDC_CPU_DEBUG") ? "" : UntypedKernelMessage(unit);
    if (message.empty()) return;
    if (!options_.permissive) throw UserError("compilation failed\n" + std::string(Trimmed(message)));
    if (!options_.silent) fmt::print(stderr, "{}", ReplacedAll(message, ": error: ", ": warning: "));
  }

  // The vector cores of a block that the Matmul object and the like must make room for.
  int32_t MostPeers() const {
    int32_t most = kPeersOnCard;
    for (const Unit& unit : units_) {
      for (const KernelSignature& kernel : unit.kernels()) most = std::max(most, kernel.cores.vectors);
    }
    return most;
  }

  DevicePass RunPass(const Unit& unit, CoreKind kind, bool is_cube_only, int32_t peers) const {
    KernelConvention convention = options_.convention;
    const auto is_matmul = [](const std::string& file) { return file.ends_with("/lib/matmul_intf.h"); };
    convention.workspace_by_name =
        options_.Defines("ASCENDC_CPU_DEBUG") && std::ranges::any_of(unit.marks.files, is_matmul);
    std::vector<std::string> flags(is_cube_only ? 1 : 0, "-D__PEMSIM_CUBE_ONLY__");
    if (peers > kPeersOnCard) flags.push_back(fmt::format("-D__PEMSIM_PEERS__={}", peers));
    const Rewritten source = tools_.Rewrite(tools_.Preprocess(unit.source, kind, flags) + options_.epilogue);
    return {tools_.CompileDevice(source, kind, convention), source.files};
  }

  // Where the survey is unlikely to change the vector pass, that need not wait for it.
  std::future<DevicePass> StartVectorPass(const Unit& unit) const {
    const bool is_kernel_file = unit.source.ends_with(".asc") || options_.product == Product::kDeviceBundle;
    const bool names_cube = unit.marks.original.find(fmt::format("{}(1, 0", kCoresMark)) != std::string::npos;
    if (!is_kernel_file || !unit.marks.names_kernels || names_cube) return {};
    return std::async(std::launch::async,
                      [this, &unit] { return RunPass(unit, CoreKind::kVector, false, kPeersOnCard); });
  }

  void CompileDevice(const Unit& unit) {
    std::future<DevicePass> started = StartVectorPass(unit);
    const bool may_serve_others = options_.relocatable || units_.size() > 1;
    if (unit.kernels().empty() && !(unit.marks.has_device_code && may_serve_others)) return;
    RefuseUntypedKernels(unit);
    const bool with_cube = options_.relocatable || std::ranges::any_of(units_, MayUseCube);
    DeviceUnit compiled{unit.source, unit.kernels().empty() ? "" : unit.bundle_symbol, MayUseCube(unit)};
    const bool is_cube_only = HasNoMixedKernel(unit);
    const int32_t peers = MostPeers();
    std::array<std::set<std::string>, kCoreKinds.size()> files;
    ForEachKind(with_cube, [&](CoreKind kind) {
      const bool has_started =
          kind == CoreKind::kVector && started.valid() && !is_cube_only && peers == kPeersOnCard;
      DevicePass pass = has_started ? started.get() : RunPass(unit, kind, is_cube_only, peers);
      compiled.bitcode[Index(kind)] = std::move(pass.bitcode);
      files[Index(kind)] = std::move(pass.files);
    });
    files[0].merge(files[1]);
    NoteFiles(files[0]);
    compiled.bundle = Describe(unit, files[0]);
    device_units_.push_back(std::move(compiled));
  }

  Bundle Describe(const Unit& unit, const std::set<std::string>& files) const {
    Bundle bundle{.auto_sync = options_.auto_sync,
                  .compiler = unit.survey.get().compiler,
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

  CompileOptions options_;
  Toolchain tools_;
  std::set<std::string> files_;
  std::vector<DeviceUnit> device_units_;
  std::deque<Unit> units_;  // Destroyed first: its futures still use the toolchain.
};

}  // namespace

void Compile(const Installation& installation, const CompileOptions& options) {
  const std::set<std::string> files = Build(installation, options).Run();
  if (options.writes_dependencies && !options.sources.empty()) WriteDependencies(options, files);
}

}  // namespace pemsim
