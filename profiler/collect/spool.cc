#include "profiler/collect/spool.h"

#include <fmt/core.h>
#include <sys/file.h>

#include <cstdio>
#include <fstream>
#include <memory>
#include <set>

#include "sim/archive.h"

namespace pemsim {
namespace {

enum class RecordKind : uint64_t { kBundle, kLaunch, kHost };

struct RecordHeader {
  RecordKind kind;
  uint64_t size;
};

void Append(const std::filesystem::path& spool, RecordKind kind, std::string_view body) {
  const RecordHeader header{kind, body.size()};
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(spool.c_str(), "abe"), std::fclose);
  if (!file || flock(fileno(file.get()), LOCK_EX) != 0 ||
      std::fwrite(&header, sizeof header, 1, file.get()) != 1 ||
      std::fwrite(body.data(), body.size(), 1, file.get()) != 1 || std::fflush(file.get()) != 0) {
    throw UserError(fmt::format("cannot record the launch in {}: {}", spool.string(),
                                std::generic_category().message(errno)));
  }
}

template <class Record>
Record Unpacked(std::string_view body) {
  Record record;
  Unpack(body, record);
  return record;
}

}  // namespace

std::vector<SiteRecord> ReachedSites(const LaunchResult& result, std::set<Site> also) {
  std::set<Site> mentioned = std::move(also);
  for (const Finding& finding : result.findings) {
    for (const Mention& mention : finding.mentions) mentioned.insert(mention.site);
  }
  std::vector<SiteRecord> sites;
  for (size_t i = 0; i < result.sites.size(); ++i) {
    const auto site = static_cast<Site>(i);
    const Counters& counters = result.sites[i];
    if (counters.count > 0 || counters.time.Total() > Cycles() || counters.tallies != Counters().tallies ||
        mentioned.contains(site)) {
      sites.push_back({site, result.origins[i], counters});
    }
  }
  return sites;
}

void AddResult(const LaunchResult& result, LaunchRecord& record) {
  record.cycles = result.cycles;
  record.findings = result.findings;
  record.interrupted = result.interrupted;
  std::set<Site> notes;
  for (const PlannedBuffer& buffer : record.profile.buffers) notes.insert(buffer.site);
  for (const RegionTotal& region : record.profile.regions) notes.insert(region.site);
  if (record.profiled || !result.findings.empty()) record.sites = ReachedSites(result, std::move(notes));
  record.cores = result.cores;
}

void SpoolBundle(const std::filesystem::path& spool, std::string_view bundle) {
  Append(spool, RecordKind::kBundle, bundle);
}

void SpoolLaunch(const std::filesystem::path& spool, const LaunchRecord& launch) {
  std::string body;
  Pack(launch, body);
  Append(spool, RecordKind::kLaunch, body);
}

void SpoolHostRanges(const std::filesystem::path& spool, const HostRecord& record) {
  std::string body;
  Pack(record, body);
  Append(spool, RecordKind::kHost, body);
}

void ReadSpool(const std::filesystem::path& spool, const SpoolReader& reader) {
  std::ifstream file(spool, std::ios::binary);
  RecordHeader header{};
  while (file.read(reinterpret_cast<char*>(&header), sizeof header) &&
         header.size <= std::filesystem::file_size(spool)) {
    std::string body(header.size, '\0');
    if (!file.read(body.data(), std::ssize(body))) return;
    if (header.kind == RecordKind::kBundle) {
      reader.on_bundle(body);
    } else if (header.kind == RecordKind::kLaunch) {
      reader.on_launch(Unpacked<LaunchRecord>(body));
    } else {
      reader.on_host(Unpacked<HostRecord>(body));
    }
  }
}

}  // namespace pemsim
