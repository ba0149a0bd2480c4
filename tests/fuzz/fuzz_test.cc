// Damaged input must be refused or run, and never crash. tests/fuzz/run repeats this at length under
// sanitizers.
#include <elf.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <functional>

#include "config/builtin_files.h"
#include "config/config.h"
#include "cores/dispatch/device.h"
#include "profiler/checks/checker.h"
#include "profiler/collect/launch_profiler.h"
#include "profiler/formats/json.h"
#include "profiler/formats/report_file.h"
#include "profiler/formats/trace.h"
#include "profiler/msprof/results.h"
#include "profiler/msprof/tables.h"
#include "profiler/page/html.h"
#include "profiler/report/report_builder.h"
#include "profiler/views/findings.h"
#include "profiler/views/pages.h"
#include "support/files.h"
#include "support/text.h"
#include "tests/fuzz/mutator.h"
#include "tests/support/checks.h"
#include "toolkit/driver/launch_syntax.h"

namespace pemsim {
namespace {

// A sanitizer ends the process before doctest can say where it was, so a long run shows that as it goes.
void ShowProgress(const std::string& step) {
  if (Environment("PEMSIM_FUZZ_SEED")) fmt::print(stderr, "\r{:<30}", step);
}

// `round` returns whether its input was taken. Some must be, or the damage would test only the first check.
void Fuzz(const std::function<bool(Mutator&)>& round) {
  const uint64_t first = std::stoull(Environment("PEMSIM_FUZZ_SEED").value_or("1"));
  const uint64_t rounds = std::stoull(Environment("PEMSIM_FUZZ_ROUNDS").value_or("150"));
  uint64_t taken = 0;
  for (uint64_t seed = first; seed < first + rounds; ++seed) {
    CAPTURE(seed);
    ShowProgress(fmt::format("seed {}", seed));
    Mutator mutator(seed);
    try {
      taken += round(mutator) ? 1 : 0;
    } catch (const UserError& error) {
      REQUIRE(std::string_view(error.what()).size() > 10);
    } catch (const std::exception& error) {
      FAIL("an error that is not meant for users: " << std::string(error.what()));
    }
  }
  CHECK(taken >= rounds / 10);
}

Bundle SomeBundle(Mutator& mutator) {
  const std::string name =
      mutator.Among(std::array{"every_unit", "every_unit", "model", "multicore", "vector", "cube",
                               "cube_paths", "copies", "rearrange", "fused"});
  return ParseBundle(ReadFile("tests/kernels/" + name + ".bundle"));
}

// The arguments are pointers to global memory and numbers, whatever the kernel expects.
Report RunSomeKernel(const Bundle& bundle, Mutator& mutator) {
  const std::string bytes = SerializeBundle(bundle);
  Module module(bytes);
  const KernelEntry& kernel = module.Kernel(mutator.Among(bundle.kernels).symbol);
  Config config{std::string(kDefaultSoc)};
  config.Assign("L2CACHE.cache_way_size=64");
  Device device(config.Validated());
  const Address memory = device.memory().Allocate(Bytes(1 << 20)).value();
  std::vector<uint32_t> words;
  for (uint64_t pointers = 1 + mutator.Below(3); pointers > 0; --pointers)
    words.insert(words.end(),
                 {static_cast<uint32_t>(memory.value()), static_cast<uint32_t>(memory.value() >> 32)});
  while (words.size() < 64) words.push_back(mutator.Below(8) == 0 ? mutator.Number() : mutator.Below(9));
  LaunchRequest request{&module,
                        &kernel,
                        1 + static_cast<int64_t>(mutator.Below(2)),
                        std::string(reinterpret_cast<const char*>(words.data()), 4 * words.size()),
                        Cycles(60000),
                        mutator.Below(4) != 0};

  const Peaks peaks = PeaksOf(device.chip());
  const auto find = [&](Address address) {
    const Allocation* found = device.memory().Find(address);
    return found != nullptr ? std::optional(std::pair(found->base, found->size)) : std::nullopt;
  };
  LaunchProfiler profiler(peaks, Detail::kTimeline, find, request.arguments);
  WrittenMemory written;
  Checker checker(CheckLevel::kAll, written);
  Probes probes;
  profiler.Attach(probes);
  probes.Add(checker);
  LaunchResult result = device.Run(request, probes);

  ReportBuilder builder(device.chip());
  builder.AddBundle(bytes);
  LaunchRecord record{std::string(BundleFingerprint(bytes)), kernel.symbol, request.blocks};
  profiler.Finish(result, record);
  AddResult(result, record);
  builder.AddLaunch(std::move(record));
  return std::move(builder.report());
}

bool Show(const Report& report) {
  std::string text = FormatFindings(report, {}) + ToJson(report) + ToTrace(report, 1 << 20).json;
  text += FormatPages(report, std::nullopt, std::nullopt, {}, {.sets = {"full"}});
  for (size_t page = 0; page < kPageNames.size(); ++page)
    text += FormatPages(report, static_cast<Page>(page), std::nullopt, {});
  text += ToHtml(report, &report);
  const TemporaryDirectory folder;
  msprof::ResultOptions options{.metrics = {msprof::kBoardTables.begin(), msprof::kBoardTables.end()}};
  options.metrics.insert({"MemoryDetail", "PMSampling", "Overhead"});
  for (const bool simulator : {false, true}) {
    options.simulator = simulator;
    msprof::WriteResults(report, options, folder.path());
    text += Join(msprof::ResultLines(report, options), "");
  }
  return !report.launches.empty();
}

// Flips bits in about one word of forty. Most words stay valid, and get other registers, types and sizes.
void DamageCode(std::string& elf, Mutator& mutator) {
  if (elf.empty()) return;
  Elf64_Ehdr header;
  std::memcpy(&header, elf.data(), sizeof header);
  for (size_t i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr section;
    std::memcpy(&section, &elf[header.e_shoff + i * sizeof section], sizeof section);
    const size_t step = 4 * (10 + mutator.Below(150));
    for (size_t at = 0; (section.sh_flags & SHF_EXECINSTR) != 0 && at + step < section.sh_size; at += step) {
      const uint64_t bit = 32 * mutator.Below(step / 4) + 7 + mutator.Below(25);
      char& byte = elf[section.sh_offset + at + bit / 8];
      byte = static_cast<char>(byte ^ 1 << bit % 8);
    }
  }
}

TEST_CASE("the rewriter keeps every line of any text") {
  const std::string source = R"source(# 1 "a b.asc"
namespace n { template <class T, int N = (1 > 2)> extern "C" __pemsim_kernel __pemsim_cores(1, 2) void k(T* a, int (*)[3], S<T> = {}) {
  const char* s = R"x(k<<<1>>>())x" "\"<<<"; char c = '\''; int d = 1'000 << 2 >> 1;
} }
# 9 "other.h" 1 3
__pemsim_kernel __pemsim_device void declared(GM_ADDR x, GM_ADDR workspace);
__attribute__((noinline)) __pemsim_kernel __pemsim_cores(1, 0) void plain(GM_ADDR x, ...) { KERNEL_TASK_TYPE_DEFAULT(A); }
int main() { ::n::template k<std::pair<int, V<int>>><<<f(1, 2), nullptr, s>>>(a, {1, 2}); (*p[1])<<<1>>>(); o.operator<<<T>(1); }
)source";
  Fuzz([&](Mutator& mutator) {
    std::string text = source;
    mutator.Splice(text);
    const Rewritten rewritten = RewriteLaunches(
        text, {.returns_status = mutator.Below(2) == 0, .converts_pointers = mutator.Below(2) == 0});
    REQUIRE(std::ranges::count(rewritten.text, '\n') == std::ranges::count(text, '\n'));
    return rewritten.names_kernels;
  });
}

TEST_CASE("the loader refuses a damaged kernel, or runs it") {
  Fuzz([](Mutator& mutator) {
    Bundle bundle = SomeBundle(mutator);
    for (std::string& elf : bundle.elf) {
      // The headers and symbols lie at the end.
      const size_t kept = mutator.Below(2) == 0 ? 0 : elf.size() - std::min<size_t>(elf.size(), 2048);
      std::string rest = elf.substr(kept);
      mutator.Overwrite(rest);
      elf.replace(kept, rest.size(), rest);
    }
    if (mutator.Below(5) == 0) {
      std::string bytes = SerializeBundle(bundle);
      mutator.Splice(bytes);
      bundle = ParseBundle(bytes);
    }
    return !bundle.kernels.empty() && !RunSomeKernel(bundle, mutator).launches.empty();
  });
}

TEST_CASE("any code and arguments end in a result or a finding") {
  const TemporaryDirectory folder;
  const std::filesystem::path path = folder.path() / "report.pemrep";
  Fuzz([&](Mutator& mutator) {
    Bundle bundle = SomeBundle(mutator);
    for (std::string& elf : bundle.elf) DamageCode(elf, mutator);
    const Report report = RunSomeKernel(bundle, mutator);
    SaveReport(report, path);
    REQUIRE_NOTHROW(LoadReport(path));
    return Show(report);
  });
}

// Changes cells, which damage to the file's bytes seldom does without breaking the database.
void DamageCells(const std::filesystem::path& path, Mutator& mutator) {
  sqlite3* database = nullptr;
  REQUIRE(sqlite3_open(path.c_str(), &database) == SQLITE_OK);
  std::vector<std::pair<std::string, std::string>> columns;
  sqlite3_exec(
      database,
      "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'",
      [](void* list, int, char** cells, char**) {
        static_cast<decltype(columns)*>(list)->emplace_back(cells[0], cells[1]);
        return 0;
      },
      &columns, nullptr);
  const auto [table, column] = mutator.Among(columns);
  const std::string value = mutator.Among(std::array<std::string, 7>{
      std::to_string(static_cast<int64_t>(mutator.Number())), "1 << 52", "-(1 << 52)",
      std::to_string(mutator.Below(5000)), "-1", "NULL", "x'00ff1b'"});
  const std::string rows = fmt::format("WHERE rowid % {} = 1 OR {}", 2 + mutator.Below(9), mutator.Below(2));
  const std::string change =
      mutator.Below(6) == 0 ? fmt::format("DELETE FROM \"{}\" {}", table, rows)
                            : fmt::format("UPDATE \"{}\" SET \"{}\" = {} {}", table, column, value, rows);
  sqlite3_exec(database, ("PRAGMA synchronous = OFF; " + change).c_str(), nullptr, nullptr, nullptr);
  sqlite3_close(database);
}

TEST_CASE("a damaged report is refused, or every view shows it") {
  const TemporaryDirectory folder;
  const std::filesystem::path path = folder.path() / "report.pemrep";
  std::vector<std::string> reports;
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    Mutator mutator(seed);
    SaveReport(RunSomeKernel(ParseBundle(ReadFile("tests/kernels/every_unit.bundle")), mutator), path);
    reports.push_back(ReadFile(path));
  }
  Fuzz([&](Mutator& mutator) {
    std::string bytes = mutator.Among(reports);
    const bool by_cell = mutator.Below(3) != 0;
    if (!by_cell) mutator.Overwrite(bytes);
    ReplaceFile(path, bytes);
    if (by_cell) DamageCells(path, mutator);
    return Show(LoadReport(path));
  });
}

}  // namespace
}  // namespace pemsim
