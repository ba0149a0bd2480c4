#include "toolkit/driver/toolchain.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>

#include "config/architecture.h"
#include "isa/abi.h"
#include "sim/finding.h"
#include "support/archive.h"
#include "support/text.h"
#include "toolkit/cache/cache.h"
#include "toolkit/cache/shortcuts.h"

namespace pemsim {
namespace {

using Task = FrontendRequest::Task;

// The vendor's compiler is an older clang, which lets these through.
const std::vector<std::string> kLenient = {"-fms-extensions",
                                           "-Wno-c++11-narrowing",
                                           "-Wno-missing-template-arg-list-after-template-kw",
                                           "-Wno-enum-constexpr-conversion",
                                           "-Wno-invalid-constexpr",
                                           "-Wno-register",
                                           "-Wno-non-pod-varargs"};
// Preprocessing has made these misleading.
const std::vector<std::string> kQuiet = {"-Wno-format", "-Wno-parentheses-equality", "-Wno-unused",
                                         "-Wno-deprecated-declarations", "-Wno-gcc-compat"};

// Warnings are passed on.
void Require(const Termination& termination) {
  if (!termination.ok()) {
    throw UserError(fmt::format("compilation failed\n{}", termination.output.empty()
                                                              ? "the compiler was killed"
                                                              : Trimmed(termination.output)));
  }
  fmt::print(stderr, "{}", termination.output);
}

void Run(const Command& command) { Require(RunCaptured(command)); }

template <class Result>
Result ReadResult(const std::string& file) {
  const std::string bytes = ReadFile(file);
  std::string_view rest = bytes;
  Result result;
  Unpack(rest, result);
  return result;
}

std::string LinkScript(CoreKind kind) {
  return fmt::format(
      R"(__pemsim_frame = {frame};
block_idx = {frame} + {index};
block_num = {frame} + {count};
SECTIONS {{
  . = {code};
  .text : {{ *(.text .text.*) }}
  . = {statics};
  .rodata : {{ *(.rodata .rodata.* .srodata .srodata.*) }}
  .data : {{ *(.data .data.* .sdata .sdata.* .got) }}
  .bss : {{ *(.bss .bss.* .sbss .sbss.* COMMON) }}
  .pemsim.arguments 0 (INFO) : {{ *(.pemsim.arguments) }}
  /DISCARD/ : {{ *(.eh_frame* .gcc_except_table* .note.*) }}
}}
)",
      fmt::arg("frame", kStackTop), fmt::arg("index", offsetof(LaunchFrame, block_index)),
      fmt::arg("count", offsetof(LaunchFrame, block_count)), fmt::arg("statics", kStaticsBase),
      fmt::arg("code", kind == CoreKind::kCube ? kCubeCodeBase : kVectorCodeBase));
}

// Equal statements are not merged, so each keeps its own line.
std::vector<std::string> KeepLinesApart() {
  return {"-mllvm", "-hoist-common-insts=false", "-mllvm", "-sink-common-insts=false",
          "-mllvm", "-enable-tail-merge=false"};
}

}  // namespace

Toolchain::Toolchain(Installation installation, CompileOptions options)
    : installation_(std::move(installation)), options_(std::move(options)) {
  for (const auto& [name, text] : options_.generated_headers) {
    const Path path = (GeneratedHeaders() / name).lexically_normal();
    if (!IsGenerated(path)) continue;
    std::filesystem::create_directories(GeneratedHeaders());
    std::filesystem::create_directories(path.parent_path());
    ReplaceFile(path, text);
  }
}

Toolchain::Path Toolchain::NewFile(std::string_view suffix) const {
  static std::atomic<int> count = 0;
  return folder_.path() / fmt::format("{}{}", count++, suffix);
}

Toolchain::Path Toolchain::NewFileWith(std::string_view suffix, std::string_view contents) const {
  Path path = NewFile(suffix);
  ReplaceFile(path, contents);
  return path;
}

Command Toolchain::Frontend(Pass pass) const {
  Command command =
      BuildStep({kCompiler, options_.standard, options_.optimization, "-Wno-unused-command-line-argument"});
  if (isatty(STDERR_FILENO) != 0 && !Environment("NO_COLOR")) command.Add({"-fcolor-diagnostics"});
#ifdef __x86_64__
  // Without the first, each conversion of a half in a host's check is a library call. Without the second
  // too, clang 19 turns a vector of integers into wrong halves.
  if (!pass && __builtin_cpu_supports("x86-64-v3")) command.Add({"-mf16c", "-mavx2"});
#endif
  if (!pass && options_.debug) {
    // A race with a stream is reported on the line of the host's call.
    command.Add({"--start-no-unused-arguments"}).Add(KeepLinesApart()).Add({"--end-no-unused-arguments"});
    command.Add({"-fno-optimize-sibling-calls"});
  }
  if (!pass) return command.Add({"-fPIC"}).Add(options_.host);
  command.Add({"@" + installation_.DeviceFlags().string()});
  if (options_.product == CompileOptions::Product::kDeviceBundle) command.Add({"-D__PEMSIM_NO_HOST__"});
  if (!options_.reserves_ub) command.Add({"-D__PEMSIM_NO_RESERVED_UB__"});
  if (!options_.auto_sync) command.Add({"-D__PEMSIM_NO_AUTO_SYNC__"});
  for (const std::string_view macro : DefaultArchitecture().core(*pass).macros)
    command.Add({"-D" + std::string(macro)});
  return command;
}

Command Toolchain::WithHeaders(Command command, const std::string& source) const {
  // A user's own -I of the toolkit's folder then changes nothing.
  command.Add({"-isystem", installation_.Headers(), "-include", "pemsim/keywords.h"});
  if (options_.all_ascendc || source.ends_with(".asc") || source.ends_with(".cce"))
    command.Add({"-include", "pemsim/builtins.h"});
  command.Add(options_.preprocessor).Add({"-I", GeneratedHeaders()});
  return source.ends_with(".c") ? command.Add({"-std=gnu17", "-x", "c", source})
                                : command.Add({"-x", "c++", source});
}

std::string Toolchain::Preprocess(const std::string& source, Pass pass,
                                  const std::vector<std::string>& more_flags) const {
  const Path output = NewFile(".ii");
  Run(WithHeaders(Frontend(pass), source).Add(more_flags).Add({"-w", "-E", "-o", output}));
  return ReadFile(output);
}

Toolchain::Path Toolchain::CompilePlain(const std::string& source) const {
  Path output = NewFile(".o");
  Run(WithHeaders(Frontend(std::nullopt), source).Add({"-c", "-o", output}));
  return output;
}

// The linker optimises device code, once it has dropped the host's. The host pass gives the warnings.
Command Toolchain::AscendFrontend(Pass pass) const {
  Command command = Frontend(pass).Add(kLenient).Add(kQuiet);
  if (pass) command.Add({"-w", "-O2", "-flto"});
  if (pass && options_.debug) command.Add({"-gdwarf-4"});
  return command;
}

Command Toolchain::WithPlugin(std::string_view rewritten, Pass pass, const FrontendRequest& request) const {
  std::string bytes;
  Pack(request, bytes);
  const bool clang_writes = request.task == Task::kHost || request.precompiles;
  const char* role = clang_writes ? "-add-plugin" : "-plugin";
  const std::string name = clang_writes ? "pemsim_added" : "pemsim";
  Command command = AscendFrontend(pass);
  command.Add({"-fplugin=" + installation_.Frontend().string(), "-Xclang", role, "-Xclang", name});
  command.Add({"-Xclang", "-plugin-arg-" + name, "-Xclang", NewFileWith(".request", bytes)});
  if (request.task == Task::kSurvey) command.Add({"-w", "-ferror-limit=0"});
  return command.Add({"-c", NewFileWith(".ii", rewritten), "-o",
                      clang_writes ? request.output : NewFile(".unused").string()});
}

std::optional<Toolchain::Path> Toolchain::Precompiled(const Preamble& preamble, Pass pass,
                                                      const KernelConvention& convention) const {
  FrontendRequest request{.task = pass ? Task::kDevice : Task::kHost,
                          .convention = {.only_kernel = convention.only_kernel},
                          .precompiles = true};
  const Command frontend = AscendFrontend(pass);
  std::string key = TextDigest(preamble.text) + ContentDigest(installation_.Frontend());
  if (pass) key += ContentDigest(installation_.DeviceFlags());
  Pack(convention.only_kernel, key);
  // Clang makes the names of its files absolute.
  Pack(std::filesystem::current_path().string(), key);
  Pack(frontend.arguments, key);
  for (const auto& [name, value] : frontend.environment) {
    if (name != "TMPDIR" && name != "PWD") Pack(std::vector{name, value}, key);
  }
  const auto make = [&]() -> std::optional<std::string> {
    request.output = NewFile(".pch");
    // It holds its own source, which is gone by the time that it is used.
    const Termination ending =
        RunCaptured(WithPlugin(preamble.text, pass, request)
                        .Add({"-Xclang", "-emit-pch", "-Xclang", "-fmodules-embed-all-files"}));
    if (!ending.ok() || !ending.output.empty()) return std::nullopt;
    return ReadFile(request.output);
  };
  std::unique_lock lock(asked_mutex_);
  Asked& asked = asked_[key];
  lock.unlock();
  std::call_once(asked.once, [&] { asked.file = Shortcut(key, make); });
  return asked.file;
}

// Returns false unless that has worked, and the compiler had nothing to say.
bool Toolchain::RunAfterPreamble(const Rewritten& source, Pass pass, const FrontendRequest& request) const {
  const Preamble& preamble = source.preamble;
  if (preamble.text.empty()) return false;
  const std::optional<Path> precompiled = Precompiled(preamble, pass, request.convention);
  if (!precompiled) return false;
  const Termination ending =
      RunCaptured(WithPlugin(preamble.opening + source.text.substr(preamble.length), pass, request)
                      .Add({"-Xclang", "-include-pch", "-Xclang", *precompiled}));
  return ending.ok() && ending.output.empty() && std::filesystem::exists(request.output);
}

// A source that fails is tried again in looser ways, which are slower or refuse other things.
void Toolchain::RunPlugin(const Rewritten& source, Pass pass, const FrontendRequest& request) const {
  if (RunAfterPreamble(source, pass, request)) return;
  Command command = WithPlugin(source.text, pass, request);
  Termination ending = RunCaptured(command);
  // Template libraries name calls of other chips and releases in templates that a program never uses.
  const std::vector<std::string> delayed = {"-fdelayed-template-parsing",
                                            "-Wno-delayed-template-parsing-in-cxx20"};
  if (!ending.ok()) ending = RunCaptured(command.Add(delayed));
  if (!ending.ok() && source.has_launches && ending.output.find("void *") != std::string::npos) {
    const LaunchStyle style{.returns_status = options_.has_launchers, .converts_pointers = true};
    const Termination converted =
        RunCaptured(WithPlugin(RewriteLaunches(source.original, style).text, pass, request).Add(delayed));
    if (converted.ok()) ending = converted;
  }
  Require(ending);
}

Rewritten Toolchain::Rewrite(std::string preprocessed) const {
  return RewriteLaunches(std::move(preprocessed), {.returns_status = options_.has_launchers});
}

SourceSurvey Toolchain::Survey(const std::string& text, Pass pass) const {
  return SurveyKernels({.text = RewriteLaunches(text).text}, pass);
}

SourceSurvey Toolchain::SurveyKernels(const Rewritten& source, Pass pass) const {
  const FrontendRequest request{Task::kSurvey, options_.convention, NewFile(".survey")};
  if (!RunAfterPreamble(source, pass, request)) Run(WithPlugin(source.text, pass, request));
  return ReadResult<SourceSurvey>(request.output);
}

Toolchain::Path Toolchain::CompileHost(const Rewritten& source, const std::string& bundle_symbol) const {
  Path output = NewFile(".o");
  RunPlugin(source, std::nullopt,
            {.task = Task::kHost,
             .convention = options_.convention,
             .output = output,
             .bundle_symbol = bundle_symbol,
             .library_folders = LibraryFolders()});
  return output;
}

Bitcode Toolchain::CompileDevice(const Rewritten& source, CoreKind kind,
                                 const KernelConvention& convention) const {
  using Rules = FrontendRequest::Rules;
  FrontendRequest request{Task::kDevice, convention, NewFile(".bitcode"), "", installation_.Headers() / ""};
  if (options_.permissive) request.rules = options_.silent ? Rules::kUnchecked : Rules::kWarnings;
  // There the vendor compiles a kernel as plain C++.
  if (options_.Defines("ASCENDC_CPU_DEBUG")) request.rules = Rules::kUnchecked;
  request.library_folders = LibraryFolders();
  request.for_gdb = options_.debug && options_.for_gdb;
  RunPlugin(source, kind, request);
  return ReadResult<Bitcode>(request.output);
}

std::string Toolchain::LinkDevice(const Bitcode& bitcode, const std::vector<const Bitcode*>& libraries,
                                  CoreKind kind, const std::string& optimization) const {
  const Path script = NewFileWith(".ld", LinkScript(kind));
  const Path output = NewFile(".elf");
  const std::string level = optimization.substr(2);
  Command command = BuildStep({kLinker, "-static", "--gc-sections", "--no-relax", "--nmagic", "--threads=1",
                               "-e", "0", "-T", script, "-o", output, "--lto-CGO" + level,
                               fmt::format("--lto-newpm-passes=globaldce,default<O{}>", level)});
  // Kernels are inlined whole, as the vendor's are.
  command.Add({"-mllvm", "-inline-threshold=5000", "-mllvm", "-trap-unreachable"}).Add(KeepLinesApart());
  command.Add({NewFileWith(".bc", bitcode.bytes), installation_.DeviceLibrary()});
  if (libraries.empty() || !RunCaptured(command).ok()) {
    command.Add({"--start-lib"});
    for (const Bitcode* library : libraries) command.Add({NewFileWith(".bc", library->bytes)});
    Run(command.Add({"--end-lib"}));
  }
  return ReadFile(output);
}

Toolchain::Path Toolchain::Assemble(const std::string& directives, const std::string& bytes) const {
  const Path source =
      NewFileWith(".s", fmt::format("{}\n.incbin \"{}\"\n.section .note.GNU-stack, \"\", %progbits\n",
                                    directives, NewFileWith(".bin", bytes).filename().string()));
  Path output = NewFile(".o");
  // It starts in a tenth of clang's time.
  Run(BuildStep({"as", source, "-I", folder_.path(), "-o", output}));
  return output;
}

Toolchain::Path Toolchain::Embed(const std::string& symbol, const std::string& bytes) const {
  return Assemble(
      fmt::format(".section .rodata.pemsim, \"a\"\n.weak {0}\n.hidden {0}\n.balign 16\n{0}:", symbol), bytes);
}

Toolchain::Path Toolchain::Carry(const std::string& bytes) const {
  return Assemble(fmt::format(".section {}, \"e\"", kDeviceSection), bytes);
}

void Toolchain::LinkHost(const std::vector<Path>& objects) const {
  if (options_.product == CompileOptions::Product::kObject) {
    Run(BuildStep({kLinker, "-r", "-o", options_.output}).Add({objects.begin(), objects.end()}));
    return;
  }
  if (options_.product == CompileOptions::Product::kStaticLibrary) {
    const Path archive = NewFile(".a");
    Command command = BuildStep({"ar", "qcsD", archive}).Add({objects.begin(), objects.end()});
    for (const std::string& input : options_.linker) {
      if (input.ends_with(".o")) command.Add({input});
    }
    Run(command);
    ReplaceFile(options_.output, ReadFile(archive));
    return;
  }
  Command command = Frontend(std::nullopt);
  if (options_.product == CompileOptions::Product::kSharedLibrary) command.Add({"-shared"});
  command.Add({"-fuse-ld=lld", "-pthread", "-o", options_.output})
      .Add({objects.begin(), objects.end()})
      .Add(options_.linker);
  Run(command.Add({"-L", installation_.Libraries(), "-Xlinker", "-rpath", "-Xlinker",
                   installation_.Libraries(), "-Wl,--as-needed", "-lopapi_math", "-lmspti", "-lnnopbase",
                   "-lascendcl"}));
}

std::vector<std::string> Toolchain::LibraryFolders() const {
  std::vector<std::string> folders = {installation_.Headers(), "/usr/include", "/usr/riscv64-linux-gnu",
                                      "/include", "/lib"};
  // Not all of /usr/lib, since the .deb has its examples there.
  for (const char* compiler : {"clang", "gcc", "gcc-cross", "llvm-19"})
    folders.push_back(fmt::format("/usr/lib/{}", compiler));
  folders.insert(folders.end(), options_.library_folders.begin(), options_.library_folders.end());
  return folders;
}

}  // namespace pemsim
