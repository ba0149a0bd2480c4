#include "toolkit/operator/project/repository.h"

#include <algorithm>
#include <array>

#include "support/files.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

bool IsLeftOut(const fs::path& folder) {
  constexpr std::array<std::string_view, 15> kNames = {
      "build",   "build_out", "test",      "tests",           "testcases",
      "example", "examples",  "framework", "third_party",     "arch20",
      "arch31",  "arch35",    "arch38",    "op_kernel_aicpu", "opp_kernel_aicpu"};
  const std::string name = folder.filename();
  std::error_code ignored;
  return name.starts_with('.') || std::ranges::count(kNames, name) > 0 ||
         fs::exists(folder / "CMakeCache.txt", ignored);
}

bool IsFile(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

std::optional<std::string> IncludedName(std::string_view line) {
  line = Trimmed(line);
  if (!line.starts_with('#') || !Trimmed(line.substr(1)).starts_with("include")) return std::nullopt;
  const size_t open = line.find_first_of("\"<");
  if (open == std::string_view::npos) return std::nullopt;
  return std::string(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1));
}

// The vendor's toolkit has hundreds of headers, and moves them between releases. One that lies in a folder of
// its kind stands for all of that kind, so the compiler names the call that is missing, if any.
std::optional<std::string> StandInFor(std::string_view name, bool for_kernel) {
  const auto is_in = [&](std::initializer_list<std::string_view> folders) {
    return std::ranges::any_of(folders, [&](std::string_view folder) { return name.starts_with(folder); });
  };
  if (for_kernel) {
    if (!is_in({"lib/", "adv_api/", "basic_api/", "impl/", "kernel_", "std/", "utils/std/", "pad/",
                "quantization/", "atvoss/", "op_common/"}))
      return std::nullopt;
    return name.find("matmul") == std::string_view::npos ? "kernel_operator.h" : "lib/matmul_intf.h";
  }
  if (is_in({"atvoss/", "op_common/atvoss/"})) return "pemsim/operator/other_chips.h";
  if (is_in({"lib/", "adv_api/", "tiling/"})) return "tiling/tiling_api.h";
  if (is_in({"register/", "graph/", "exe_graph/", "external/", "platform/", "runtime/", "util/", "log/",
             "op_common/"}))
    return "pemsim/operator/utilities.h";
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> FilesUnder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (entry->is_regular_file(error)) {
      files.push_back(entry->path());
    } else if (IsLeftOut(entry->path())) {
      entry.disable_recursion_pending();
    }
  }
  std::ranges::sort(files);
  return files;
}

bool HasComponent(const fs::path& path, std::string_view name) {
  return std::ranges::any_of(path, [&](const fs::path& part) { return part.native() == name; });
}

fs::path Repository::Root() const {
  constexpr int kLevels = 8;
  fs::path root = project_;
  fs::path folder = project_;
  std::error_code ignored;
  for (int level = 0; level < kLevels && folder.has_relative_path(); ++level, folder = folder.parent_path()) {
    if (fs::exists(folder / "CMakeLists.txt", ignored)) root = folder;
    if (fs::exists(folder / ".git", ignored)) break;
  }
  return root;
}

void Repository::List() {
  if (by_name_) return;
  by_name_.emplace();
  for (const fs::path& file : FilesUnder(Root())) by_name_->emplace(file.filename(), file);
}

std::vector<fs::path> Repository::OtherHostFiles() {
  List();
  // A repository may keep a second, experimental operator of the same name.
  const bool is_experimental = HasComponent(project_, "experimental");
  std::vector<fs::path> files;
  for (const auto& [name, file] : *by_name_) {
    const bool is_code = name.ends_with(".cpp") || name.ends_with(".cc") || name.ends_with(".h");
    if (is_code && HasComponent(file, "op_host") && !file.native().starts_with(project_.native() + "/") &&
        HasComponent(file, "experimental") == is_experimental)
      files.push_back(file);
  }
  return files;
}

std::optional<fs::path> Repository::Find(const fs::path& name, bool for_kernel) {
  const fs::path root = Root();
  // A whole path may lead into a folder that is otherwise left out.
  if (name.has_parent_path() && name.is_relative() && IsFile(root / name))
    return (root / name).lexically_normal();
  List();
  fs::path tail;
  for (const fs::path& part : name.relative_path()) {
    if (part != ".." && part != ".") tail /= part;
  }
  std::optional<fs::path> best;
  std::array<int64_t, 6> best_rank{};
  for (auto [entry, end] = by_name_->equal_range(name.filename()); entry != end; ++entry) {
    const fs::path& file = entry->second;
    const auto has = [inner = file.lexically_relative(root)](const fs::path& part) {
      return HasComponent(inner, part.native());
    };
    if (!std::ranges::all_of(tail, has)) continue;
    const auto shared = std::ranges::mismatch(project_, file).in1;
    const std::array<int64_t, 6> rank = {shared == project_.end(),
                                         file.string().ends_with("/" + tail.string()),
                                         !has(for_kernel ? "op_host" : "op_kernel"),
                                         !has("stub"),
                                         has("common") || has("utils") || has("inc") || has("include"),
                                         std::distance(project_.begin(), shared)};
    if (!best || rank > best_rank) std::tie(best, best_rank) = std::tie(file, rank);
  }
  return best;
}

std::optional<fs::path> IncludeScan::Resolve(const std::string& name) {
  for (const fs::path& folder : folders_) {
    if (IsFile(folder / name)) return (folder / name).lexically_normal();
  }
  const bool is_systems =
      !fs::path(name).has_extension() || name.starts_with("sys/") || IsFile("/usr/include/" + name);
  // These began in the vendor's operator libraries, so older repositories have their own.
  const bool may_be_own = name == "log/log.h" || name == "aclnn_util.h" ||
                          name.starts_with("op_host/tiling_base") || name.starts_with("op_kernel/");
  const bool is_toolkits = IsFile(toolkit_ / name);
  // Kernels include these by habit, and use nothing of the host's.
  if (for_kernel_ && name.starts_with("platform/platform_info")) {
    stand_ins_.push_back({name, "kernel_operator.h"});
    return std::nullopt;
  }
  if (is_systems || (is_toolkits && !may_be_own)) return std::nullopt;
  std::optional<fs::path> found = repository_.Find(name, for_kernel_);
  if (is_toolkits) return found && found->string().ends_with(name) ? found : std::nullopt;
  if (const std::optional<std::string> stand_in = StandInFor(name, for_kernel_); stand_in && !found)
    stand_ins_.push_back({name, *stand_in});
  return found;
}

void IncludeScan::Add(const fs::path& source) {
  if (texts_.contains(source)) return;
  const std::string& text = texts_[source] = ReadFile(source);
  for (const std::string_view line : Split(text, '\n')) {
    const std::optional<std::string> name = IncludedName(line);
    if (!name) continue;
    std::optional<fs::path> header = (source.parent_path() / *name).lexically_normal();
    if (!IsFile(*header) || (line.find('"') == std::string_view::npos)) {
      if (!resolved_.contains(*name)) resolved_[*name] = Resolve(*name);
      header = resolved_[*name];
    }
    if (!header) continue;
    included_.insert(*header);
    Add(*header);
  }
}

std::vector<HeaderAlias> IncludeScan::Aliases() const {
  std::vector<HeaderAlias> aliases = stand_ins_;
  for (const auto& [name, path] : resolved_) {
    if (path) aliases.push_back({name, *path});
  }
  return aliases;
}

}  // namespace pemsim
