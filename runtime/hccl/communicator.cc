#include "runtime/hccl/communicator.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/text.h"

namespace pemsim::hccl {
namespace {

// The sender, and then the receiver.
std::pair<uint32_t, uint32_t> EndsOf(const Part& part) {
  return part.sends.empty() ? std::pair(part.receives.begin()->first, part.rank)
                            : std::pair(part.rank, part.sends.begin()->first);
}

}  // namespace

void Communicator::Join(uint32_t rank, int32_t device) {
  if (rank >= size())
    throw AclFailure(HCCL_E_PARA, fmt::format("there is no rank {} among {}", rank, size()));
  if (members_[rank].device) throw AclFailure(HCCL_E_PARA, fmt::format("rank {} has joined already", rank));
  if (std::ranges::count(members_, device, &Member::device) > 0)
    throw AclFailure(HCCL_E_PARA, fmt::format("device {} already has a rank of this communicator", device));
  members_[rank].device = device;
}

void Communicator::Fail(HcclResult code, const std::string& message) {
  if (failure_) return;
  failure_.emplace(code, message);
  runtime_.AddFinding(FindingKind::kHang, Severity::kError, message);
}

Communicator::Channel& Communicator::ChannelOf(const Part& part, bool is_collective) {
  return is_collective ? collectives_ : links_[EndsOf(part)];
}

std::shared_ptr<Communicator::Exchange> Communicator::Pair(const Part& part, bool is_collective) {
  Channel& channel = ChannelOf(part, is_collective);
  const size_t place = channel.calls_ahead[is_collective ? part.rank : part.sends.size()]++;
  if (place == channel.unpaired.size()) {
    std::vector<uint32_t> ranks(size());
    std::iota(ranks.begin(), ranks.end(), 0);
    if (!is_collective) ranks = {EndsOf(part).first, EndsOf(part).second};
    channel.unpaired.push_back(std::make_shared<Exchange>(Exchange{ranks}));
  }
  std::shared_ptr<Exchange> exchange = channel.unpaired[place];
  exchange->parts.push_back(part);
  for (const Part& earlier : exchange->parts) {
    if (const std::string why = Disagreement(earlier, part); !why.empty()) Fail(HCCL_E_PARA, why);
  }
  if (failure_) throw AclFailure(*failure_);
  exchange->missing.erase(std::ranges::find(exchange->missing, part.rank));
  if (exchange->missing.empty()) {
    channel.unpaired.pop_front();
    for (auto& [side, calls] : channel.calls_ahead) --calls;
  }
  return exchange;
}

void Communicator::Arrive(int32_t device, Exchange& exchange, Channel& channel) {
  exchange.start.Reach({runtime_.DeviceAt(device).clock, runtime_.Occupy(device, Cycles()).start});
  if (++exchange.arrived < exchange.parts.size() || !exchange.missing.empty() || failure_) return;
  try {
    MoveData(runtime_, exchange.parts);
  } catch (const AclFailure& failure) {
    failure_.emplace(HCCL_E_MEMORY, failure.what());
    return;
  }
  const Cycles duration = Duration(runtime_.chip(), exchange.parts);
  exchange.start.Reach(channel.free);
  exchange.end = channel.free = {exchange.start.clock + duration,
                                 exchange.start.time + runtime_.ToNanoseconds(duration)};
}

std::string Communicator::Holdup(const Exchange& exchange) {
  const Part& first = exchange.parts.front();
  std::vector<std::string> ranks(exchange.missing.size());
  std::ranges::transform(exchange.missing, ranks.begin(), [](uint32_t rank) { return std::to_string(rank); });
  return fmt::format("{} of rank {} cannot end, since {}", first.call, first.rank,
                     ranks.empty() ? "another rank's stream is held before its call"
                                   : fmt::format("no matching call comes from rank{} {}",
                                                 ranks.size() > 1 ? "s" : "", pemsim::Join(ranks, ", ")));
}

bool Communicator::TryFinish(const DeviceWork& work, const Request& request, const Exchanges& exchanges) {
  Runtime::DeviceState& device = runtime_.DeviceAt(work.place.device);
  Nanoseconds start(INT64_MAX);
  Moment end;
  for (const std::shared_ptr<Exchange>& exchange : exchanges) {
    for (const uint32_t rank : exchange->missing) {
      if (members_[rank].has_left)
        Fail(HCCL_E_UNAVAIL,
             fmt::format("{}: rank {} has destroyed its communicator", Holdup(*exchange), rank));
    }
    if (!exchange->end) {
      if (failure_) device.failure.emplace(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, failure_->what());
      return failure_.has_value();
    }
    start = std::min(start, exchange->start.time);
    end.Reach(*exchange->end);
  }
  device.clock = std::max(device.clock, end.clock);
  runtime_.KeepBusy(device.number, end.time);
  if (Observer* observer = Runtime::observer()) {
    observer->OnCommunication(
        {work.place, work.correlation, {start, end.time}},
        {request.function, name_, request.parts.front().type, request.count, request.bytes});
  }
  return true;
}

void Communicator::Post(StreamPlace place, const Request& request) {
  if (failure_)
    throw AclFailure(failure_->code(), fmt::format("the communicator has failed: {}", failure_->what()));
  const uint32_t rank = request.parts.front().rank;
  if (place.device != members_[rank].device) {
    throw AclFailure(HCCL_E_PARA, fmt::format("the stream is on device {}, but rank {} is on device {}",
                                              place.device, rank, *members_[rank].device));
  }
  runtime_.NoteSectionRead("HCCS");
  Exchanges exchanges;
  for (const Part& part : request.parts) exchanges.push_back(Pair(part, request.is_collective));
  const auto self = shared_from_this();
  const DeviceWork work{place, Runtime::ThisCall().correlation};
  runtime_.Enqueue({place,
                    [=] {
                      for (size_t i = 0; i < exchanges.size(); ++i)
                        self->Arrive(place.device, *exchanges[i],
                                     self->ChannelOf(request.parts[i], request.is_collective));
                    },
                    [=] { return self->TryFinish(work, request, exchanges); },
                    [=](const std::string& why) {
                      for (const std::shared_ptr<Exchange>& exchange : exchanges) {
                        if (!exchange->end)
                          self->Fail(HCCL_E_TIMEOUT, fmt::format("{}, and {}", Holdup(*exchange), why));
                      }
                    }});
}

}  // namespace pemsim::hccl
