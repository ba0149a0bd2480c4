#include "sim/counters.h"

namespace pemsim {

TimeSplit& TimeSplit::operator+=(const TimeSplit& other) {
  busy += other.busy;
  for (size_t i = 0; i < waits.size(); ++i) waits[i] += other.waits[i];
  return *this;
}

Cycles TimeSplit::Waiting() const {
  Cycles sum;
  for (const Cycles wait : waits) sum += wait;
  return sum;
}

Cycles TimeSplit::Active() const {
  Cycles sum = busy;
  for (const WaitInfo& wait : kWaits) {
    if (wait.holds_pipe) sum += (*this)[wait.id];
  }
  return sum;
}

Counters& Counters::operator+=(const Counters& other) {
  count += other.count;
  time += other.time;
  for (size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
  return *this;
}

}  // namespace pemsim
