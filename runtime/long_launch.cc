#include "runtime/long_launch.h"

#include <fmt/core.h>

#include "isa/binary/image.h"
#include "profiler/views/terminal.h"
#include "support/text.h"

namespace pemsim {

// The loop to name is one that has gone round in the last second.
void LongLaunchNotes::OnProgress(Cycles now) {
  const Clock::duration age = Clock::now() - began_;
  if (age < (is_sampling_ ? due_ : due_ - std::chrono::seconds(1))) return;
  const Site loop = launch_->sample_loop();
  is_sampling_ = !is_sampling_;
  if (is_sampling_) return;
  const std::string line = locate_(launch_->result, loop);
  const std::string place = line.empty() ? fmt::format("pc {:#x} (-g gives its line)",
                                                       launch_->result.origins[Index(loop)].pc.value())
                                         : line;
  say_(fmt::format("{} is still running after {} s and {} cycles, in the loop at {}",
                   Printable(DisplayName(std::string(launch_->symbol))), due_.count(), Grouped(now.count()),
                   place));
  due_ *= 2;
}

}  // namespace pemsim
