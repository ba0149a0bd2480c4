#include "profiler/collect/critical_path.h"

#include <fmt/core.h>

#include "tests/kernels/cases.h"
#include "tests/support/rig.h"

namespace pemsim {
namespace {

constexpr uint32_t kMiB = 1 << 20;

class TracedPath : public CriticalPath {
 public:
  explicit TracedPath(size_t least_between_folds) : CriticalPath(INT64_MAX, least_between_folds) {}

  void OnLaunchStart(const LaunchEvent& event) override {
    result_ = &event.result;
    CriticalPath::OnLaunchStart(event);
  }

  void OnProgress(Cycles now) override {
    most_remembered = std::max(most_remembered, remembered());
    CriticalPath::OnProgress(now);
  }

  void OnLaunchEnd(std::vector<Finding>& /*findings*/) override {
    LaunchResult result = *result_;
    // A fold may cut a segment in two.
    PathSegment last{.core = -1};
    for (const PathSegment& next : Trace(result, ScalarCode(*result_, issuing()))) {
      if (next.start != last.end || next.core != last.core || next.pipe != last.pipe)
        text +=
            fmt::format("{}, {} {} {}-", last.end.count(), next.core, Name(next.pipe), next.start.count());
      last = next;
    }
    for (const Counters& site : result.sites) {
      text += fmt::format(" {}", site[Counter::kCriticalCycles]);
      charged += site[Counter::kCriticalCycles];
    }
  }

  std::string text;
  int64_t charged = 0;
  size_t most_remembered = 0;

 private:
  LaunchResult* result_ = nullptr;
};

TEST_CASE("folding the critical path changes neither its sites nor its segments") {
  using cases::Meeting;
  for (const char* setting :
       {"ARCH.core_ostd_num=2", "CCU.flag_latency=9000", "L2CACHE.cache_enable=false"}) {
    Rig rig({setting});
    rig.builds_report = false;
    const auto compare = [&](const std::string& kernel, int64_t blocks, const auto&... arguments) {
      INFO(setting, " ", kernel);
      TracedPath folded(1);
      TracedPath whole(SIZE_MAX);
      rig.probes = {};
      rig.probes.Add(folded);
      rig.probes.Add(whole);
      rig.Try(kernel, blocks, arguments...);
      CHECK(whole.charged > 0);
      CHECK((folded.text == whole.text));
    };
    const Address memory = rig.Allocate(256 * kMiB);
    const Address other = rig.Allocate(16 * kMiB);
    compare("every_unit/vector_units", 1, memory);
    compare("every_unit/cube_units", 1, memory);
    compare("every_unit/crowd", 48, memory);
    compare("model/stream", 48, memory, kMiB, 2U, false, false);
    compare("model/staged", 200, memory, other, 1U, 1U, 20U);
    compare("model/fills_l1", 3, memory, true);
    compare("batches/shuffles", 16, memory, 512U, 60U);
    for (const Meeting meeting : {Meeting::kFlags, Meeting::kWorkspace})
      compare("multicore/ring", 8, rig.Allocate(kMiB), rig.Allocate(512 * 8), meeting, 2U);
    for (const uint32_t mode : {0U, 1U, 2U}) compare("multicore/late", 2, rig.Allocate(1024), mode);
    rig.max_cycles = Cycles(100'000);
    compare("model/staged", 1, memory, other, 200U, 2U, 40U);
  }
}

TEST_CASE("the critical path of a long launch remembers no more than that of a short one") {
  const auto most_remembered = [](uint32_t passes) {
    Rig rig;
    TracedPath path(1);
    rig.probes.Add(path);
    rig.Run("model/stream", 4, rig.Allocate(4 * kMiB), kMiB, passes, false, false);
    return path.most_remembered;
  };
  CHECK(most_remembered(200) < 2 * most_remembered(20));
}

}  // namespace
}  // namespace pemsim
