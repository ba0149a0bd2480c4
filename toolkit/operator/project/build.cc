#include "toolkit/operator/project/build.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "config/architecture.h"
#include "isa/binary/image.h"
#include "support/archive.h"
#include "toolkit/cache/cache.h"
#include "toolkit/driver/toolchain.h"
#include "toolkit/operator/project/project.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;
using Paths = Project::Paths;

constexpr const char* kLibraryName = "libcust_opapi.so";
constexpr const char* kStandard = "-std=gnu++17";

void Warn(const std::string& text) { fmt::print(stderr, "pemsim: warning: {}\n", text); }

struct Objects {
  std::vector<std::string> files;
  std::string errors;  // Of the sources that have no file.
  Paths failed;
};

bool IsForAnotherChip(const fs::path& source) {
  constexpr std::array<std::string_view, 5> kMarks = {"arch35", "regbase", "_simt", "_simd_", "950"};
  const std::string name = source.filename();
  return std::ranges::any_of(kMarks,
                             [&](std::string_view mark) { return name.find(mark) != std::string::npos; });
}

std::set<std::string> UndefinedSymbols(std::string_view diagnostics) {
  constexpr std::string_view kMark = "undefined symbol: ";
  std::set<std::string> symbols;
  for (const std::string_view line : Split(diagnostics, '\n')) {
    if (const size_t at = line.find(kMark); at != std::string_view::npos)
      symbols.emplace(line.substr(at + kMark.size()));
  }
  return symbols;
}

// Those of tiling code, as their definitions spell them.
std::vector<std::string> TilingFunctionsAmong(const std::set<std::string>& symbols) {
  constexpr std::string_view kNamespace = "optiling::";
  std::vector<std::string> functions;
  for (const std::string& symbol : symbols) {
    const std::string name = DisplayName(symbol);
    if (name.starts_with(kNamespace)) functions.push_back(name.substr(kNamespace.size()));
  }
  return functions;
}

// Shared code often calls, on paths that this chip never takes, things that only the vendor's toolkit has.
std::string StandIns(const std::set<std::string>& symbols) {
  std::string text = "#include <stdio.h>\n#include <stdlib.h>\n";
  for (int index = 0; const std::string& symbol : symbols) {
    text += fmt::format(
        "__attribute__((weak)) void missing{0}(void) __asm__(\"{1}\");\nvoid missing{0}(void) {{\n"
        "  fputs(\"pemsim: error: the operator calls {2}, which neither its project nor pemsim defines\\n\", "
        "stderr);\n"
        "  exit(2);\n}}\n",
        index++, symbol, DisplayName(symbol));
  }
  return text;
}

class LibraryBuild {
 public:
  LibraryBuild(const Installation& installation, Project& project, const std::string& op = "")
      : installation_(installation), project_(project) {
    AddHostSources(op);
    const Objects inference = CompileAll(project.inference_sources());
    if (!inference.errors.empty())
      Warn("shape inference that does not compile is left out\n" + inference.errors);
    Add({inference.files});
    const fs::path first = folder_.path() / "definitions.so";
    Link(first);
    const std::string bytes = ReadFile(Ask({"describe", first, folder_.path() / "summaries"}));
    std::string_view rest = bytes;
    Unpack(rest, operators_);
    if (!left_out_.empty())
      Warn("sources that do not compile are left out, since nothing needs them\n" + left_out_);
    AddKernels();
  }

  // Returns the headers by name.
  std::map<std::string, std::string> AddApi() {
    std::map<std::string, std::string> headers;
    std::string source;
    for (const OperatorSummary& op : operators_) {
      headers[op.api.header_name] = op.api.header;
      inner_headers_[op.inner_api.header_name] = op.inner_api.header;
      source += op.api.source + op.inner_api.source;
    }
    AddC(source);
    const Objects own = CompileAll(project_.api_sources());
    if (!own.errors.empty()) {
      Warn("the project's own aclnn calls are left out, since they do not compile\n" + own.errors);
      return headers;
    }
    Add(own);
    for (const fs::path& header : project_.ApiHeaders()) headers[header.filename()] = ReadFile(header);
    return headers;
  }

  void Link(const fs::path& output) {
    Termination link = TryLink(output);
    for (int round = 0; round < 2 && !UndefinedSymbols(link.output).empty(); ++round) {
      std::ranges::copy(CompileAll(project_.CompanionSources()).files, std::back_inserter(companions_));
      link = TryLink(output);
      const std::vector<std::string> functions = TilingFunctionsAmong(UndefinedSymbols(link.output));
      if (functions.empty()) continue;
      if (std::ranges::count(functions, "GenTiling") > 0) AddCacheTiling();
      std::ranges::copy(CompileAll(project_.SourcesDefining(functions)).files,
                        std::back_inserter(companions_));
      link = TryLink(output);
    }
    if (const std::set<std::string> missing = UndefinedSymbols(link.output); !missing.empty()) {
      // What is missing may lie in a source that was left out.
      if (operators_.empty()) Add({.errors = left_out_});
      AddC(StandIns(missing));
      link = TryLink(output);
    }
    if (!link.ok()) throw UserError("linking failed\n" + link.output);
  }

  // Runs pemsim-op, and returns its last argument.
  std::string Ask(const std::vector<std::string>& arguments) const {
    const Termination asked = RunCaptured(BuildStep({installation_.OperatorRunner()}).Add(arguments));
    if (!asked.ok())
      throw UserError(asked.signal == 0
                          ? ReplacedAll(std::string(Trimmed(asked.output)), "pemsim: error: ", "")
                          : "the project's host code crashed\n" + asked.output);
    fmt::print(stderr, "{}", asked.output);
    return arguments.back();
  }

 private:
  void Add(const Objects& objects) {
    if (!objects.errors.empty())
      throw UserError("compilation failed\n" + std::string(Trimmed(objects.errors)));
    objects_.insert(objects_.end(), objects.files.begin(), objects.files.end());
  }

  // A source that fails stops the build only if it names an operator that is wanted: `op`, or else any.
  void AddHostSources(const std::string& op) {
    Paths sources = project_.host_sources();
    // Tilings for other chips are linked if they compile, since the rest may refer to them.
    const auto others = std::ranges::stable_partition(sources, std::not_fn(IsForAnotherChip));
    Add({CompileAll({others.begin(), others.end()}).files});
    Objects objects = CompileAll({sources.begin(), others.begin()});
    std::vector<std::string> wanted = project_.operator_types();
    if (std::ranges::count(wanted, LooseName(op), LooseName) > 0) wanted = {op};
    const auto names_wanted = [&](const fs::path& source) {
      const std::string text = LooseName(source.filename().string() + ReadFile(source));
      return std::ranges::any_of(
          wanted, [&](const std::string& type) { return text.find(LooseName(type)) != std::string::npos; });
    };
    if (!wanted.empty() && std::ranges::none_of(objects.failed, names_wanted))
      left_out_ = std::exchange(objects.errors, "");
    Add(objects);
  }

  void AddC(const std::string& text) {
    const fs::path source = folder_.path() / fmt::format("generated{}.c", objects_.size());
    ReplaceFile(source, text);
    Add(CompileAll({source}));
  }

  void AddCacheTiling() {
    for (const fs::path header : project_.host_includes().included()) {
      if (header.filename() != "op_cache_tiling.h") continue;
      const fs::path source = folder_.path() / "cache_tiling.cc";
      ReplaceFile(source, fmt::format("#include \"{}\"\n#include \"pemsim/operator/cache_tiling.h\"\n",
                                      header.string()));
      std::ranges::copy(CompileAll({source}).files, std::back_inserter(companions_));
    }
  }

  void AddKernels() {
    std::vector<KernelSource> kernels;
    for (const OperatorSummary& op : operators_) {
      if (!op.names_this_chip)
        Warn(fmt::format("{} has no AddConfig for {}; it is built all the same", op.type,
                         Lowercase(DefaultArchitecture().families.front())));
      if (std::optional<KernelSource> kernel = project_.KernelOf(op)) kernels.push_back(std::move(*kernel));
    }
    std::string contents;
    Pack(kernels, contents);
    std::string sized;
    Pack(contents, sized);
    objects_.push_back(embedder_.Embed("pemsim_kernel_sources", sized));
  }

  // Projects are written for GCC, which takes much that clang would refuse.
  Command Compiler() const {
    return BuildStep({kCompiler, "-c", "-fPIC", "-Wno-everything", "-fno-strict-return", "-ferror-limit=5",
                      "-D__PEMSIM_OPERATOR_HOST__", "-isystem", installation_.Headers()});
  }

  // The headers are most of the time that a host source takes.
  fs::path Precompile() const {
    const fs::path header = installation_.Headers() / "pemsim/operator/host.h";
    const auto build = [&](const fs::path& output) {
      const Command command =
          Compiler().Add({kStandard, "-fpch-instantiate-templates", "-xc++-header", header, "-o", output});
      if (const Termination built = RunCaptured(command); !built.ok())
        throw UserError("compilation failed\n" + built.output);
    };
    return CachedFile(header, "host.pch", folder_.path(), build).path;
  }

  Objects CompileAll(const Paths& sources) {
    CompileOptions options;
    options.generated_headers = ForwardingHeaders(project_.host_includes().Aliases());
    for (const auto& [name, text] : inner_headers_) options.generated_headers[name] = text;
    const Toolchain tools(installation_, options);
    const Command common = Compiler().Add({"-I", tools.GeneratedHeaders()}).Add(project_.HostFlags());
    const size_t first = std::exchange(compiled_, compiled_ + sources.size());
    const auto object = [&](size_t i) { return folder_.path() / fmt::format("{}.o", first + i); };
    std::vector<Termination> results(sources.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t i = next++; i < sources.size(); i = next++) {
        const bool is_c = sources[i].extension() == ".c";
        const Command command = Command(common).Add({is_c ? "-xc" : kStandard, sources[i], "-o", object(i)});
        // The precompiled header may be stale, or clash with a source that does not include it.
        if (!is_c) results[i] = RunCaptured(Command(command).Add({"-include-pch", precompiled_}));
        if (is_c || !results[i].ok()) results[i] = RunCaptured(command);
        // GCC takes these before C++20.
        if (results[i].output.find("'auto' not allowed in function prototype") != std::string::npos)
          results[i] = RunCaptured(Command(command).Add({"-std=gnu++20"}));
      }
    };
    std::vector<std::future<void>> workers(
        std::min<size_t>(sources.size(), std::max(std::thread::hardware_concurrency(), 1U)));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    Objects objects;
    for (size_t i = 0; i < sources.size(); ++i) {
      if (results[i].ok()) {
        objects.files.push_back(object(i));
      } else {
        objects.errors += results[i].output + "\n";
        objects.failed.push_back(sources[i]);
      }
    }
    return objects;
  }

  // The vendor links tiling, inference and calls apart, so the same name may be defined in each.
  Termination TryLink(const fs::path& output) const {
    Command command = BuildStep(
        {kCompiler, "-shared", "-fuse-ld=lld", "-o", output, fmt::format("-Wl,-soname,{}", kLibraryName),
         "-Wl,-Bsymbolic,-z,defs,-z,nodelete,--allow-multiple-definition,--no-demangle,--error-limit=0"});
    command.Add(objects_).Add({"-L", installation_.Libraries(), "-lnnopbase"});
    // So the built-in steps win over a library's, whose kernels are for other chips.
    command.Add({"-Wl,--start-lib"}).Add(companions_).Add({"-Wl,--end-lib"});
    return RunCaptured(
        command.Add({"-Xlinker", "-rpath", "-Xlinker", installation_.Libraries(), "-lascendcl"}));
  }

  const Installation& installation_;
  Project& project_;
  TemporaryDirectory folder_;
  fs::path precompiled_ = Precompile();
  Toolchain embedder_{installation_, {}};
  size_t compiled_ = 0;
  std::string left_out_;  // The errors of host sources that no wanted operator seems to need.
  std::vector<std::string> objects_;
  std::vector<std::string> companions_;  // Linked only if they are needed.
  std::vector<OperatorSummary> operators_;
  std::map<std::string, std::string> inner_headers_;
};

// The vendor's own operators lie in built-in/, and a toolkit that has them is not ours to write to.
fs::path VendorFolder(const Installation& installation, const std::string& vendor) {
  if (vendor.find('/') != std::string::npos || vendor.starts_with('.'))
    throw UserError(fmt::format("{} cannot be a vendor's name", vendor));
  const fs::path named = Environment("ASCEND_OPP_PATH").value_or("");
  return (named.empty() || fs::exists(named / "built-in") ? installation.root / "opp" : named) / "vendors" /
         vendor;
}

void CreateFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw UserError(
        fmt::format("cannot write to {}: {}. -o OUT names another folder", folder.string(), error.message()));
  }
}

void Install(const fs::path& path, const std::string& contents) {
  CreateFolder(path.parent_path());
  ReplaceFile(path, contents);
}

}  // namespace

BuiltFile CachedOperatorLibrary(const Installation& installation, const fs::path& project,
                                const std::string& op, const std::vector<std::string>& flags,
                                const fs::path& fallback) {
  std::string key;
  Pack(std::vector<std::string>{installation.root, fs::current_path(), project, op}, key);
  Pack(flags, key);
  return CachedFile(key, kLibraryName, fallback, [&](const fs::path& output) {
    Project sources(installation, project, flags);
    LibraryBuild(installation, sources, op).Link(output);
  });
}

Package BuildPackage(const Installation& installation, const PackageOptions& options) {
  Project project(installation, options.project, options.flags);
  Package package{options.output};
  if (options.output.empty())
    package.folder =
        VendorFolder(installation, options.vendor.empty() ? project.Vendor() : options.vendor) / "op_api";
  const TemporaryDirectory staging;
  LibraryBuild build(installation, project);
  const std::map<std::string, std::string> headers = build.AddApi();
  build.Link(staging.path() / kLibraryName);
  const std::string library = ReadFile(build.Ask({"check", staging.path() / kLibraryName}));

  Install(package.folder / "lib" / kLibraryName, library);
  // The vendor's package has its definitions and tilings in libraries of their own, which tests load.
  for (const char* name :
       {"libascend_all_ops.so", "libcust_opmaster_rt2.0.so", "libcust_opsproto_rt2.0.so"}) {
    std::error_code exists;
    fs::create_symlink(kLibraryName, package.folder / "lib" / name, exists);
  }
  for (const auto& [name, text] : headers) {
    Install(package.folder / "include" / name, text);
    Install(package.folder / "include/aclnnop" / name, fmt::format("#include \"../{}\"\n", name));
    package.headers.push_back(name);
  }
  if (options.output.empty())
    Install(package.folder.parent_path() / "bin/set_env.bash",
            ReadFile(installation.root / "cmake/vendor_env.bash"));
  return package;
}

}  // namespace pemsim
