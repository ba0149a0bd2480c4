#include "toolkit/operator/project/project.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/finding.h"
#include "support/files.h"
#include "toolkit/driver/options.h"
#include "toolkit/driver/tokens.h"
#include "toolkit/operator/project/kernel_settings.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

fs::path ExistingFolder(const fs::path& folder) {
  std::error_code missing;
  if (!fs::is_directory(folder, missing)) throw UserError(fmt::format("{} is not a folder", folder.string()));
  return fs::canonical(folder);
}

bool MentionsAny(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool DefinesKernel(std::string_view text, const std::string& function) {
  for (size_t at = text.find("__global__"); at != std::string_view::npos;
       at = text.find("__global__", at + 1)) {
    const std::vector<std::string_view> head = Tokenize(text.substr(at, text.find('(', at) - at)).tokens;
    if (LooseName(head.back()) == LooseName(function)) return true;
  }
  return false;
}

// What `text` registers: the first argument of each use of a macro whose name holds `word`.
std::vector<std::string> Registered(std::string_view text, std::string_view word) {
  std::vector<std::string> types;
  if (!MentionsAny(text, {word})) return types;
  const Tokens tokens = Tokenize(text);
  for (int64_t i = 0; i < tokens.size(); ++i) {
    if (IsIdentifier(tokens[i]) && MentionsAny(tokens[i], {word}) && tokens[i + 1] == "(")
      types.push_back(ReplacedAll(std::string(tokens[i + 2]), "\"", ""));
  }
  return types;
}

}  // namespace

Project::Project(Installation installation, const fs::path& folder, std::vector<std::string> flags)
    : installation_(std::move(installation)),
      folder_(ExistingFolder(folder)),
      flags_(std::move(flags)),
      files_(FilesUnder(folder_)),
      cmake_calls_(TraceCMake(installation_, folder_, files_)),
      repository_(folder_),
      host_includes_(repository_, installation_.Headers(), IncludeFolders(false), false) {
  for (const fs::path& file : files_) {
    const fs::path inner = file.lexically_relative(folder_);
    if (!IsSourceFile(file.native()) || HasComponent(inner, "op_graph")) continue;
    const std::string text = ReadFile(file);
    // Only graphs fall back on these.
    if (MentionsAny(text, {"OpExecuteContext"}) && !MentionsAny(text, {"OP_ADD", "Tiling"})) continue;
    std::ranges::move(Registered(text, "OP_ADD"), std::back_inserter(operator_types_));
    const bool registers =
        MentionsAny(text, {"OP_ADD", "IMPL_OP", "TilingContext", "REGISTER_OP_AICORE_CONFIG"});
    if (HasComponent(inner, "op_kernel") || (!registers && MentionsAny(text, {"__global__"}))) {
      kernel_sources_.push_back(file);
    } else if (MentionsAny(text, {"IMPL_OP"}) && !MentionsAny(text, {"OP_ADD", "Tiling"})) {
      inference_sources_.push_back(file);
    } else if (registers || HasComponent(inner, "op_host") || HasComponent(inner, "op_api")) {
      (!registers && MentionsAny(text, {"aclOpExecutor"}) ? api_sources_ : host_sources_).push_back(file);
    }
  }
  if (host_sources_.empty())
    throw UserError(fmt::format("{} is no operator project: it has no op_host sources", folder.string()));
  AddListedSources();
  AddSiblingTilings();
  AddSiblingInference();
  for (const Paths* sources : {&host_sources_, &inference_sources_, &api_sources_}) {
    for (const fs::path& source : *sources) host_includes_.Add(source);
  }
  std::erase_if(host_sources_,
                [&](const fs::path& source) { return host_includes_.included().contains(source); });
}

// Those that lie outside the folder, as shared tilings do.
void Project::AddListedSources() {
  for (const CMakeCall& call : cmake_calls_) {
    if (call.name != "target_sources" || call.arguments.empty() ||
        !MentionsAny(call.arguments[0], {"tiling"}))
      continue;
    for (const std::string& argument : call.arguments) {
      if (!IsSourceFile(argument)) continue;
      std::optional<fs::path> source = (call.folder / argument).lexically_normal();
      if (!fs::exists(*source))
        source = repository_.Find(
            argument.starts_with(folder_.native()) ? argument.substr(folder_.native().size()) : argument,
            false);
      if (source && !source->native().starts_with(folder_.native() + "/") &&
          std::ranges::count(host_sources_, *source) == 0)
        host_sources_.push_back(*source);
    }
  }
}

// A family of operators shares one tiling, which lies in the folder of one of them.
void Project::AddSiblingTilings() {
  std::set<std::string> untiled(operator_types_.begin(), operator_types_.end());
  for (const fs::path& source : host_sources_) {
    const std::string text = ReadFile(source);
    if (MentionsAny(text, {"SetTiling("})) return;
    for (const std::string& type : Registered(text, "IMPL_OP_OPTILING")) untiled.erase(type);
  }
  if (untiled.empty()) return;
  const Paths others = repository_.OtherHostFiles();
  const auto add = [this](const fs::path& source) {
    if (IsSourceFile(source.native()) && std::ranges::count(host_sources_, source) == 0)
      host_sources_.push_back(source);
  };
  for (const fs::path& file : others) {
    const std::string text = ReadFile(file);
    if (std::ranges::none_of(untiled, [&](const std::string& type) { return MentionsAny(text, {type}); }))
      continue;
    if (std::ranges::none_of(Registered(text, "TILING"),
                             [&](const std::string& type) { return untiled.contains(type); }))
      continue;
    add(file);
    if (IsSourceFile(file.native())) continue;
    for (const fs::path& user : others) {
      if (user.parent_path() == file.parent_path() && MentionsAny(ReadFile(user), {file.filename().native()}))
        add(user);
    }
  }
}

// So may its shape inference.
void Project::AddSiblingInference() {
  const auto infers = [](const fs::path& source) { return MentionsAny(ReadFile(source), {"InferShape("}); };
  if (!inference_sources_.empty() || std::ranges::any_of(host_sources_, infers)) return;
  for (const fs::path& file : repository_.OtherHostFiles()) {
    if (!MentionsAny(file.filename().native(), {"infer"}) || !IsSourceFile(file.native())) continue;
    const std::vector<std::string> types = Registered(ReadFile(file), "IMPL_OP_INFERSHAPE");
    if (std::ranges::find_first_of(types, operator_types_) != types.end()) inference_sources_.push_back(file);
  }
}

Project::Paths Project::IncludeFolders(bool for_kernel) const {
  Paths folders;
  for (const std::string& flag : flags_) {
    if (flag.starts_with("-I")) folders.push_back(fs::absolute(flag.substr(2)));
  }
  for (const CMakeCall& call : cmake_calls_) {
    if (for_kernel || !call.name.ends_with("include_directories")) continue;
    for (const std::string& argument : call.arguments) {
      if (const fs::path folder = call.folder / argument; folder.native().starts_with(folder_.native()))
        folders.push_back(folder);
    }
  }
  folders.push_back(folder_ / (for_kernel ? "op_kernel" : "op_host"));
  return folders;
}

Project::Paths Project::ApiHeaders() const {
  Paths headers;
  for (const fs::path& file : files_) {
    if (file.filename().string().starts_with("aclnn_") && file.extension() == ".h" &&
        host_includes_.included().contains(file))
      headers.push_back(file);
  }
  return headers;
}

Project::Paths Project::CompanionSources() {
  Paths sources;
  for (const fs::path header : std::set(host_includes_.included())) {
    for (const char* suffix : {".cpp", ".cc"}) {
      std::optional<fs::path> source = fs::path(header).replace_extension(suffix);
      if (!fs::exists(*source))
        source = repository_.Find(header.parent_path().filename() / source->filename(), false);
      if (!source || host_includes_.texts().contains(*source) || HasComponent(*source, "op_kernel")) continue;
      host_includes_.Add(*source);
      sources.push_back(*source);
    }
  }
  return sources;
}

Project::Paths Project::SourcesDefining(const std::vector<std::string>& functions) {
  Paths sources;
  for (const fs::path& source : repository_.OtherHostFiles()) {
    if (!IsSourceFile(source.native()) || host_includes_.texts().contains(source)) continue;
    const std::string text = ReadFile(source);
    // A definition is not indented, and a call is.
    const auto defines = [&](const std::string& function) {
      const std::string head = " " + function + "(";
      for (size_t at = text.find(head); at != std::string::npos; at = text.find(head, at + 1)) {
        if (std::isalpha(static_cast<unsigned char>(text[text.rfind('\n', at) + 1])) != 0) return true;
      }
      return false;
    };
    if (std::ranges::none_of(functions, defines)) continue;
    host_includes_.Add(source);
    sources.push_back(source);
  }
  return sources;
}

std::vector<std::string> Project::HostFlags() const {
  std::vector<std::string> flags;
  for (const CMakeCall& call : cmake_calls_) {
    if (!call.name.ends_with("_definitions")) continue;
    for (size_t i = call.name.starts_with("target_") ? 2 : 0; i < call.arguments.size(); ++i) {
      const std::string definition = call.arguments[i].substr(call.arguments[i].starts_with("-D") ? 2 : 0);
      // The host's sources share standard types with libnnopbase.
      if (IsIdentifier(Split(definition, '=').front()) && !definition.starts_with("_"))
        flags.push_back("-D" + definition);
    }
  }
  for (const std::string& flag : flags_) {
    if (StartsWithAny(flag, {"-D", "-U", "-I"})) flags.push_back(flag);
  }
  return flags;
}

std::optional<KernelSource> Project::KernelOf(const OperatorSummary& op) {
  std::optional<fs::path> best;
  int best_rank = 0;
  for (const fs::path& file : kernel_sources_) {
    const int rank = (LooseName(file.stem().string()) == LooseName(op.kernel_file) ? 2 : 0) +
                     (DefinesKernel(ReadFile(file), op.kernel_function) ? 1 : 0);
    if (rank > best_rank) std::tie(best, best_rank) = std::tie(file, rank);
  }
  if (!best) return std::nullopt;
  KernelSource kernel{op.type, *best, op.kernel_function,
                      KernelOptions(cmake_calls_, repository_, op.type, *best)};
  for (const std::string& flag : flags_) kernel.flags.push_back(OptionFrom(fs::current_path(), flag));
  Paths folders = IncludeFolders(true);
  folders.push_back(best->parent_path());
  for (const std::string& flag : kernel.flags) {
    if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
  }
  // The aliases stand in for these, and also work once the folders are gone.
  std::erase_if(kernel.flags, [](const std::string& flag) { return flag.starts_with("-I"); });
  IncludeScan includes(repository_, installation_.Headers(), folders, true);
  includes.Add(*best);
  for (const auto& [path, text] : includes.texts()) kernel.files.push_back({path, text});
  kernel.aliases = includes.Aliases();
  return kernel;
}

std::optional<fs::path> FolderOfOperator(const std::string& type, const fs::path& neighbour) {
  for (const fs::path& file : Repository(neighbour.parent_path()).OtherHostFiles()) {
    const std::string text = ReadFile(file);
    if (!MentionsAny(text, {type}) || std::ranges::count(Registered(text, "OP_ADD"), type) == 0) continue;
    return file.native().substr(0, file.native().rfind("/op_host/"));
  }
  return std::nullopt;
}

std::string Project::Vendor() const {
  std::string variable = "customize";
  std::optional<std::string> package;
  for (const CMakeCall& call : cmake_calls_) {
    if (call.arguments.empty()) continue;
    if (call.name == kVendorCall) variable = call.arguments[0];
    if (call.name == "npu_op_package" && call.arguments[0] != "TYPE") package = call.arguments[0];
  }
  return package.value_or(variable);
}

}  // namespace pemsim
