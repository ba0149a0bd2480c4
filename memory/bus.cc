#include "memory/bus.h"

#include <algorithm>

namespace pemsim {
namespace {

// How far ahead of the clock a burst may reach. It bounds how far cores can overtake each other in L2.
constexpr Cycles kBurstWindow(128);

// `boundary` is a power of two.
uint64_t AlignDown(uint64_t address, Bytes boundary) {
  return address & -static_cast<uint64_t>(boundary.count());
}
uint64_t AlignUp(uint64_t address, Bytes boundary) {
  return AlignDown(address + boundary.count() - 1, boundary);
}

}  // namespace

TimeSplit BusTransfer::Sending() const {
  TimeSplit time = stalls_;
  time.busy = CeilCycles(sending_);
  return time;
}

TimeSplit BusTransfer::Tail() const {
  const Cycles late = end_ - unloaded_end_;
  const Cycles queued = std::min(late, slowest_.queued);
  TimeSplit time;
  time[slowest_.cause] += queued;
  time[Wait::kHbm] += late - queued;
  return time;
}

// A full window is the bandwidth's fault as far as the oldest request queued, and the limit's beyond that.
void Bus::WaitForPlace(BusTransfer& transfer, const Response& oldest) {
  if (ToTicks(oldest.done) <= transfer.port_free_) return;
  const Cycles stall = oldest.done - transfer.port_free();
  const Cycles queued = std::min(stall, oldest.queued);
  transfer.stalls_[oldest.cause] += queued;
  transfer.stalls_[Wait::kBusLimit] += stall - queued;
  transfer.port_free_ = ToTicks(oldest.done);
}

void Bus::SendBurst(Cycles now, BusTransfer& transfer, Site site) {
  const bool writes = transfer.access_.writes();
  Window& window = writes ? writes_ : reads_;
  const int64_t limit = writes ? chip_.writes_outstanding : chip_.reads_outstanding;
  while (!transfer.sent()) {
    const bool full = std::ssize(window) == limit;
    if (full) WaitForPlace(transfer, window.front());
    if (transfer.port_free() > now + kBurstWindow) return;
    if (full) window.pop_front();
    Send(now, transfer, window, site);
  }
}

void Bus::Send(Cycles now, BusTransfer& transfer, Window& window, Site site) {
  const Access& access = transfer.access_;
  const int64_t outer = access.outer.count == 1 ? 0 : transfer.piece_ / access.inner.count;
  const Address piece = access.base + access.outer.pitch * outer +
                        access.inner.pitch * (transfer.piece_ - outer * access.inner.count);
  const Bytes largest = std::min(chip_.max_request_size, chip_.l2_line);
  const Bytes granule = std::min(chip_.request_granule, largest);
  const uint64_t begin = (piece + transfer.offset_).value();
  const uint64_t end = std::min((piece + access.length).value(), AlignUp(begin + 1, largest));
  const Bytes size = Address(AlignUp(end, granule)) - Address(AlignDown(begin, granule));

  const Ticks sending = transfer.rate_.TimeFor(size);
  transfer.sending_ += sending;
  transfer.port_free_ += sending;
  const Request request{Address(begin), size, access.direction, access.bypasses_l2, transfer.port_free()};
  const Response response = memory_.Serve(now, request);
  window.push_back(response);
  if (transfer.offset_ == Bytes(0) || begin == AlignDown(begin, chip_.l2_line))
    Count(request, response, site);

  transfer.unloaded_end_ = request.sent + memory_.Latency(access.direction);
  if (response.done >= transfer.end_) {
    transfer.end_ = response.done;
    transfer.slowest_ = response;
  }
  transfer.offset_ = Address(end) - piece;
  if (transfer.offset_ == access.length) {
    transfer.offset_ = Bytes(0);
    ++transfer.piece_;
  }
}

Response Bus::SendOne(Cycles now, const Request& request, Site site) {
  const Response response = memory_.Serve(now, request);
  Count(request, response, site);
  return response;
}

void Bus::Count(const Request& request, const Response& response, Site site) const {
  ++sites_[Index(site)][response.hit ? Tally::kL2Hits : Tally::kL2Misses];
  for (Probe* probe : probes_.l2) {
    probe->OnL2Access({core_, site, request.sent, request.address, memory_.l2().SetOf(request.address),
                       response.hit, request.direction});
  }
}

}  // namespace pemsim
