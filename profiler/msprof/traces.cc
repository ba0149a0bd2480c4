#include "profiler/msprof/traces.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiler/formats/json_parts.h"
#include "support/text.h"

namespace pemsim::msprof {
namespace {

struct Lane {
  std::string_view name;
  int sort_index;  // In the trace of all cores.
  int process;     // In that of one.
  std::string_view colour;
};

constexpr std::array<Lane, 10> kLanes = {{{"SCALAR", 1, 10, "startup"},
                                          {"FLOWCTRL", 2, 90, "cq_build_passed"},
                                          {"MTE1", 3, 50, "thread_state_running"},
                                          {"CUBE", 4, 40, "background_memory_dump"},
                                          {"FIXP", 5, 80, "thread_state_unknown"},
                                          {"MTE2", 6, 60, "thread_state_iowait"},
                                          {"VECTOR", 7, 30, "cq_build_failed"},
                                          {"MTE3", 8, 70, "rail_response"},
                                          {"CACHEMISS", 9, 110, "thread_state_runnable"},
                                          {"ALL", 11, 100, "good"}}};
constexpr Lane kUserMark = {"USERMARK", 12, 120, "rail_load"};

const Lane& LaneNamed(std::string_view name) { return *std::ranges::find(kLanes, name, &Lane::name); }

// A slice, as the vendor would draw it.
struct Event {
  const Lane* lane;
  std::string name;
  Cycles start;
  Cycles end;
  std::string arguments;
  std::string_view colour;
  bool is_flag = false;
};

class Writer {
 public:
  Writer(const LaunchFacts& facts, const TraceContents& contents, int version)
      : facts_(facts), contents_(contents), slices_(facts.launch.profile.timeline.slices) {
    out_ = fmt::format(R"({{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":{},"traceEvents":[)",
                       version);
  }

  std::string AllCores(const SubCores& cores) {
    std::map<int32_t, std::string> names;
    for (const SubCore& core : cores) {
      names[core.id] = core.Name();
      Add(R"("ph":"M","name":"process_sort_index","pid":"{}","tid":"NA","args":{{"sort_index":{}}})",
          core.Name(), 3 * core.ai_core + (core.IsCube() ? 1 : 2 + core.number));
    }
    for (size_t index = 0; index < slices_.size(); ++index) {
      const Slice& slice = slices_[index];
      const std::optional<Event> event = names.contains(slice.core) ? EventOf(slice) : std::nullopt;
      if (!event) continue;
      const size_t set = slice.set_by >= 0 ? slice.set_by : index;
      const bool paired = slice.set_by >= 0 && names.contains(slices_[set].core);
      const std::string id = fmt::format("{}_{}", names[slices_[paired ? set : index].core], set);
      AddToAll(names[slice.core], *event, id);
      if (paired && event->is_flag)
        FlowInAll(names[slices_[set].core], slices_[set], names[slice.core], slice, id);
    }
    for (const Region& region : facts_.launch.profile.timeline.regions) {
      if (region.depth > 0 && names.contains(region.core)) AddToAll(names[region.core], MarkOf(region), "");
    }
    if (contents_.throughput) AddThroughput();
    return Finish();
  }

  std::string OneCore(const SubCore& core) {
    std::map<size_t, std::pair<const Lane*, size_t>> flags;
    for (size_t index = 0; index < slices_.size(); ++index) {
      const std::optional<Event> event =
          slices_[index].core == core.id ? EventOf(slices_[index]) : std::nullopt;
      if (!event) continue;
      const size_t thread = AddToOne(*event);
      if (event->is_flag) flags[index] = {event->lane, thread};
    }
    for (const auto& [index, wait] : flags) {
      const auto set = flags.find(slices_[index].set_by);
      if (set == flags.end()) continue;
      const auto end = [&](char phase, const auto& place, double time) {
        Add(R"("ph":"{}","name":"flow","cat":"{}To{}","id":"{}","pid":"{}","tid":"{}","ts":{:.6f})", phase,
            set->second.first->name, wait.first->name, index, place.first->process, place.second, time);
      };
      end('s', set->second, Us(slices_[set->first].end) - Us(Cycles(1)) / 2);
      end('t', wait, Us(slices_[index].end));
    }
    for (const Region& region : facts_.launch.profile.timeline.regions) {
      if (region.depth > 0 && region.core == core.id) AddToOne(MarkOf(region));
    }
    return Finish();
  }

 private:
  double Us(Cycles time) const { return facts_.report.Microseconds(time); }

  template <class... Arguments>
  void Add(fmt::format_string<Arguments...> fields, Arguments&&... arguments) {
    out_ += "\n{";
    fmt::format_to(std::back_inserter(out_), fields, std::forward<Arguments>(arguments)...);
    out_ += "},";
  }

  std::string Finish() {
    if (out_.ends_with(',')) out_.pop_back();
    return std::move(out_) + "\n]}\n";
  }

  std::string ArgumentsOf(const Slice& slice) {
    const CodeSite& site = facts_.report.At(slice.site);
    const auto [shared, added] = arguments_.try_emplace(slice.site);
    if (added) {
      shared->second =
          fmt::format(R"("code":{},"detail":{},"pc_addr":"{}")", JsonString(Join(CodeOf(site), "\n")),
                      JsonString(DetailOf(site)), PcText(site.pc));
    }
    return shared->second + (slice.bytes > 0 ? fmt::format(R"(,"process_bytes":"{}")", slice.bytes) : "");
  }

  // Empty for one that is not drawn.
  std::optional<Event> EventOf(const Slice& slice) {
    using enum SliceKind;
    const CodeSite& site = facts_.report.At(slice.site);
    const Lane* lane = &LaneNamed(slice.kind == kBarrier && PipeOf(site) == "ALL" ? "ALL" : Name(slice.pipe));
    const Cycles last_cycle = std::max(slice.end - Cycles(1), Cycles());
    const auto event = [&](std::string_view name, Cycles start) {
      return Event{lane, std::string(name), start, slice.end, ArgumentsOf(slice), lane->colour};
    };
    if (slice.kind == kWork) return event(SliceName(facts_.report, slice), slice.start - Cycles(slice.lead));
    if (slice.kind == kBarrier) return event("BAR", last_cycle);
    if (slice.kind == kQueueFull)
      return contents_.overhead ? std::optional(event("ccu_time", slice.start)) : std::nullopt;
    if (slice.kind == kCacheMiss && contents_.overhead) return event("cache_time", slice.start);
    if (slice.kind == kCacheMiss) {
      lane = &LaneNamed("CACHEMISS");
      return event(PcText(site.pc), slice.start);
    }
    if (!contents_.flags) return std::nullopt;
    const bool named = site.name.starts_with("SET_") || site.name.starts_with("WAIT_");
    Event flag = event(named ? site.name : "WAIT_FLAG", slice.kind == kSet ? last_cycle : slice.start);
    flag.colour = slice.kind == kSet ? "black" : "yellow";
    flag.is_flag = true;
    return flag;
  }

  static Event MarkOf(const Region& region) {
    return {&kUserMark, region.name, region.start, region.end, "", kUserMark.colour};
  }

  void AddToAll(const std::string& core, const Event& event, const std::string& id) {
    const std::string place = fmt::format(R"("pid":"{}","tid":"{}")", core, event.lane->name);
    if (sorted_.insert(place).second)
      Add(R"("ph":"M","name":"thread_sort_index",{},"args":{{"sort_index":{}}})", place,
          event.lane->sort_index);
    const std::string head =
        fmt::format(R"("name":{},{},"cname":"{}")", JsonString(event.name), place, event.colour);
    if (!event.is_flag) {
      Add(R"("ph":"X",{},"ts":{:.6f},"dur":{:.6f},"args":{{{}}})", head, Us(event.start),
          Us(event.end - event.start), event.arguments);
      return;
    }
    Add(R"("ph":"B",{},"id":"{}","ts":{:.6f},"args":{{{}}})", head, id, Us(event.start), event.arguments);
    Add(R"("ph":"E",{},"id":"{}","ts":{:.6f},"args":{{}})", head, id, Us(event.end));
  }

  void FlowInAll(const std::string& from, const Slice& set, const std::string& to, const Slice& wait,
                 const std::string& id) {
    const auto end = [&](char phase, const std::string& core, const Slice& slice) {
      Add(R"("ph":"{}","name":"flow","cat":"{}To{}","id":"{}","pid":"{}","tid":"{}","ts":{:.6f})", phase,
          Name(set.pipe), Name(wait.pipe), id, core, Name(slice.pipe), Us(slice.end));
    };
    end('s', from, set);
    end('t', to, wait);
  }

  // On the first thread of its lane that is free, whose number it returns.
  size_t AddToOne(const Event& event) {
    const Lane& lane = *event.lane;
    std::vector<Cycles>& ends = threads_[lane.process];
    if (ends.empty()) {
      Add(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}})", lane.process, lane.name);
      Add(R"("ph":"M","name":"process_sort_index","pid":{0},"args":{{"sort_index":{0}}})", lane.process);
    }
    const size_t thread =
        std::ranges::find_if(ends, [&](Cycles end) { return end <= event.start; }) - ends.begin() + 1;
    if (thread > ends.size()) {
      ends.emplace_back();
      Add(R"("ph":"M","name":"thread_name","pid":{0},"tid":{1},"args":{{"name":"{2}_{1}"}})", lane.process,
          thread, lane.name);
      Add(R"("ph":"M","name":"thread_sort_index","pid":{0},"tid":{1},"args":{{"sort_index":{1}}})",
          lane.process, thread);
    }
    ends[thread - 1] = event.end;
    Add(R"("ph":"X","name":{},"pid":{},"tid":{},"cname":"{}","ts":{:.6f},"dur":{:.6f},"args":{{{}}})",
        JsonString(event.name), lane.process, thread, event.colour, Us(event.start),
        Us(event.end - event.start), event.arguments);
    return thread;
  }

  // Each period's bytes are spread over bins of a microsecond, or of several where a launch would need too
  // many.
  void AddThroughput() {
    constexpr double kMegabyte = 1 << 20;
    constexpr double kMostBins = 20000;
    const Heatmaps& heatmaps = facts_.launch.profile.heatmaps;
    const double duration = Us(facts_.launch.cycles + heatmaps.period);
    const double width = std::floor(duration / kMostBins) + 1;
    const auto bins = static_cast<size_t>(duration / width) + 2;
    std::map<std::string, std::vector<double>> series;
    for (const char* name : {"GM_TO_UB", "GM_TO_L1", "GM_TO_TOTAL", "UB_TO_GM", "L1_TO_GM", "TOTAL_TO_GM"})
      series[name].resize(bins);
    for (const PeriodTraffic& moved : heatmaps.traffic) {
      const PathInfo& path = kDataPaths[Index(moved.path)];
      if (!path.IsGlobal()) continue;
      const double start = Us(heatmaps.period * moved.period) / width;
      const double end = start + Us(heatmaps.period) / width;
      const auto own = series.find(ReplacedAll(fmt::format("{}_TO_{}", path.from, path.to), "L2", "GM"));
      for (auto bin = static_cast<int64_t>(start); Real(bin) < end && static_cast<size_t>(bin) + 1 < bins;
           ++bin) {
        const double bytes =
            Real(moved.bytes) * (std::min(end, Real(bin + 1)) - std::max(start, Real(bin))) / (end - start);
        series[path.from == "L2" ? "GM_TO_TOTAL" : "TOTAL_TO_GM"][bin] += bytes;
        if (own != series.end()) own->second[bin] += bytes;
      }
    }
    for (const auto& [name, bytes] : series) {
      for (size_t bin = 0; bin < bins; ++bin) {
        Add(R"json("ph":"C","name":"{}","pid":"MTE Throughput","tid":0,"ts":{:.0f},"args":{{"throughput(MB/s)":{:.3f}}})json",
            name, static_cast<double>(bin) * width, bytes[bin] / kMegabyte * 1e6 / width);
      }
    }
  }

  const LaunchFacts& facts_;
  const TraceContents& contents_;
  const std::vector<Slice>& slices_;
  std::string out_;
  std::map<Site, std::string> arguments_;
  std::set<std::string> sorted_;
  std::map<int, std::vector<Cycles>> threads_;  // By process: when each is free.
};

}  // namespace

std::string AllCoresTrace(const LaunchFacts& facts, const SubCores& cores, const TraceContents& contents) {
  return Writer(facts, contents, 2).AllCores(cores);
}

std::string OneCoreTrace(const LaunchFacts& facts, const SubCore& core, const TraceContents& contents) {
  return Writer(facts, contents, 1).OneCore(core);
}

}  // namespace pemsim::msprof
