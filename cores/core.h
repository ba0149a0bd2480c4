// A cube or vector core: the scalar unit that runs a block, and everything that it drives.
#pragma once

#include <functional>
#include <vector>

#include "cores/control_unit.h"
#include "cores/interpreter.h"

namespace pemsim {

class Core : public Process {
 public:
  struct Place {
    CoreKind kind;
    int32_t index;  // Among the chip's cores of this kind.
    int64_t group;  // Shared by the cores that run a block together.
    int64_t sub_block;
  };

  // `on_block_end` is called at the time that each block has drained.
  Core(Launch& launch, int32_t id, const Place& place, CoreMemory& memory,
       std::function<void()> on_block_end);

  void StartBlock(int64_t block, Cycles time);
  bool running() const { return stage_ != Stage::kIdle; }

  // Where the scalar unit is, and who waits for which flag.
  Site site() const { return interpreter_.site(); }
  std::vector<Mention> Waiters() const { return issue_.Waiters(); }
  std::string Label() const;

  // How far its counters have got. After a fault this can be ahead of the event queue.
  Cycles Accounted() const { return std::max(clock_.Now(), issue_.Accounted()); }
  CoreCounters Finish(Cycles launch_end);

 private:
  enum class Stage : uint8_t { kIdle, kStarting, kExecuting, kDraining, kEnding };

  void Run() override;
  // Returns kDone when the stage is over.
  Outcome RunStage();
  void NotifyProbes(void (Probe::*hook)(const BlockEvent&));

  CoreState state_;
  Place place_;
  std::function<void()> on_block_end_;
  Program& program_;
  ScalarClock clock_{state_};
  ScalarMemory memory_{state_, clock_, program_.image()};
  IssueStage issue_{state_, clock_};
  ControlUnit control_{state_, clock_, memory_, issue_, program_.image()};
  Interpreter interpreter_{state_, clock_, memory_, control_, program_};
  Stage stage_ = Stage::kIdle;
};

}  // namespace pemsim
