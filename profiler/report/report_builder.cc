#include "profiler/report/report_builder.h"

#include <algorithm>

#include "config/describe.h"
#include "isa/binary/bundle.h"
#include "isa/binary/image.h"
#include "isa/disassemble.h"
#include "sim/files.h"
#include "sim/text.h"

namespace pemsim {

struct ReportBuilder::Symbols {
  struct Pass {
    Image image;
    LineTable lines;
  };

  Bundle bundle;
  std::array<std::unique_ptr<Pass>, kCoreKinds.size()> passes;
  std::map<std::pair<Address, Site>, Site> sites;

  const Pass& PassOf(Address pc) {
    const size_t kind = Index(pc.value() < kCubeCodeBase ? CoreKind::kVector : CoreKind::kCube);
    if (!passes[kind])
      passes[kind] = std::make_unique<Pass>(Pass{Image(bundle.elf[kind]), LineTable(bundle.elf[kind])});
    return *passes[kind];
  }
};

ReportBuilder::ReportBuilder(const Chip& chip) {
  report_.soc = chip.name;
  report_.config = PlainToml(chip);
  report_.frequency_mhz = chip.frequency_mhz;
  report_.l2_sets = chip.l2_sets;
  report_.l2_enabled = chip.l2_enabled;
  report_.peaks = PeaksOf(chip);
}

ReportBuilder::~ReportBuilder() = default;

void ReportBuilder::AddBundle(std::string_view bytes) {
  std::unique_ptr<Symbols>& symbols = modules_[std::string(BundleFingerprint(bytes))];
  if (!symbols) symbols = std::make_unique<Symbols>(Symbols{ParseBundle(bytes)});
}

void ReportBuilder::KeepSource(const Symbols& symbols, const std::string& path) {
  const auto stamp = std::ranges::find(symbols.bundle.sources, path, &SourceStamp::path);
  std::error_code missing;
  if (report_.sources.contains(path) || stamp == symbols.bundle.sources.end() ||
      !std::filesystem::is_regular_file(path, missing)) {
    return;
  }
  std::string text = ReadFile(path);
  if (Fingerprint(text) == stamp->fingerprint) report_.sources.emplace(path, std::move(text));
}

Site ReportBuilder::Resolve(Symbols& symbols, Address pc, Site caller) {
  const auto [entry, added] =
      symbols.sites.try_emplace({pc, caller}, static_cast<Site>(report_.sites.size()));
  if (!added) return entry->second;
  const Symbols::Pass& pass = symbols.PassOf(pc);
  Disassembly disassembly = Disassemble(pass.image.WordsFrom(pc), pc);
  CodeSite site{pc, std::move(disassembly.name), std::move(disassembly.text), disassembly.pipe,
                pass.lines.StackAt(pc)};
  if (site.stack.empty()) site.stack.push_back({DisplayName(pass.image.FunctionAt(pc)->symbol)});
  if (caller != kNoSite) std::ranges::copy(report_.At(caller).stack, std::back_inserter(site.stack));
  for (int32_t i = 0; i < std::ssize(site.stack); ++i) {
    const Frame& frame = site.stack[i];
    if (frame.line == 0 || symbols.bundle.IsLibraryFile(frame.file)) continue;
    if (site.user_frame < 0) site.user_frame = i;
    KeepSource(symbols, frame.file);
  }
  report_.sites.push_back(std::move(site));
  return entry->second;
}

void ReportBuilder::AddFinding(Finding finding, int64_t launch) {
  const auto place = [](const Finding& of) {
    return of.mentions.empty() ? kNoSite : of.mentions.front().site;
  };
  for (ReportedFinding& known : report_.findings) {
    if (known.finding.kind == finding.kind && known.finding.severity == finding.severity &&
        place(known.finding) == place(finding)) {
      known.count += finding.count;
      return;
    }
  }
  const int64_t count = finding.count;
  report_.findings.push_back({std::move(finding), launch, count});
}

void ReportBuilder::AddLaunch(const LaunchRecord& record) {
  if (record.module.empty()) {
    for (const Finding& finding : record.findings) AddFinding(finding, -1);
    return;
  }
  Symbols& symbols = *modules_.at(record.module);
  const Bundle& bundle = symbols.bundle;
  const KernelType type = std::ranges::find(bundle.kernels, record.symbol, &KernelEntry::symbol)->type;
  LaunchReport launch{DisplayName(record.symbol),
                      record.symbol,
                      std::string(Name(type)),
                      record.blocks,
                      record.cycles,
                      bundle.compiler,
                      bundle.optimization,
                      bundle.flags,
                      !bundle.sources.empty()};
  launch.cores = record.cores;
  std::map<Site, Site> resolved = {{kNoSite, kNoSite}};
  for (const SiteRecord& site : record.sites) {
    resolved[site.site] = Resolve(symbols, site.origin.pc, resolved.at(site.origin.caller));
    const Counters& counters = site.counters;
    if (counters.count > 0 || counters.time.Total() > Cycles())
      launch.sites.push_back({resolved[site.site], counters});
  }
  for (const L2Cell& cell : record.l2) launch.l2.push_back({resolved.at(cell.site), cell.set, cell.counts});
  for (Finding finding : record.findings) {
    for (Mention& mention : finding.mentions) mention.site = resolved.at(mention.site);
    AddFinding(std::move(finding), std::ssize(report_.launches));
  }
  report_.launches.push_back(std::move(launch));
}

}  // namespace pemsim
