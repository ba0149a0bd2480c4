#include "runtime/hccl/communicator.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "profiler/collect/spool.h"
#include "support/text.h"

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
  runtime_.Publish(LaunchRecord{.findings = {{FindingKind::kHang, Severity::kError, message}}});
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

void Communicator::Arrive(const Task& task, Exchange& exchange, Channel& channel) {
  exchange.start = std::max(exchange.start, task.start);
  exchange.known.Join(task.known);
  if (++exchange.arrived < exchange.parts.size() || !exchange.missing.empty() || failure_) return;
  try {
    MoveData(runtime_, exchange.parts);
  } catch (const AclFailure& failure) {
    failure_.emplace(HCCL_E_MEMORY, failure.what());
    return;
  }
  exchange.start = std::max(exchange.start, channel.free);
  exchange.end = channel.free = exchange.start + Duration(runtime_.chip(), exchange.parts);
  exchange.shown = runtime_.Shown(exchange.start, *exchange.end);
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

// Holds a rank's stream until its exchanges have happened.
class Communicator::Call : public Task {
 public:
  Call(std::shared_ptr<Communicator> communicator, Request request, Exchanges exchanges)
      : communicator_(std::move(communicator)),
        request_(std::move(request)),
        exchanges_(std::move(exchanges)) {}

  bool LooksAbroad() const override { return true; }

  void Start() override {
    for (size_t i = 0; i < exchanges_.size(); ++i) {
      communicator_->Arrive(*this, *exchanges_[i],
                            communicator_->ChannelOf(request_.parts[i], request_.is_collective));
    }
  }

  std::optional<Cycles> End() override {
    Cycles end = start;
    for (const std::shared_ptr<Exchange>& exchange : exchanges_) {
      for (const uint32_t rank : exchange->missing) {
        if (!communicator_->members_[rank].has_left) continue;
        communicator_->Fail(HCCL_E_UNAVAIL, fmt::format("{}: rank {} has destroyed its communicator",
                                                        Holdup(*exchange), rank));
      }
      if (!exchange->end) return communicator_->failure_ ? std::optional(start) : std::nullopt;
      end = std::max(end, *exchange->end);
      known.Join(exchange->known);
    }
    return end;
  }

  void Finish(Cycles /*end*/) override {
    Period period{Nanoseconds(INT64_MAX), Nanoseconds()};
    for (const std::shared_ptr<Exchange>& exchange : exchanges_) {
      if (!exchange->end) {
        runtime_.DeviceAt(place.device)
            .failure.emplace(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, communicator_->failure_->what());
        return;
      }
      period = {std::min(period.start, exchange->shown.start), std::max(period.end, exchange->shown.end)};
    }
    CheckAgainstOtherStreams();
    if (Observer* observer = Runtime::observer()) {
      observer->OnCommunication({place, correlation_, period},
                                {request_.function, communicator_->name_, request_.parts.front().type,
                                 request_.count, request_.bytes});
    }
  }

  void GiveUp(const std::string& why) override {
    for (const std::shared_ptr<Exchange>& exchange : exchanges_) {
      if (!exchange->end)
        communicator_->Fail(HCCL_E_TIMEOUT, fmt::format("{}, and {}", Holdup(*exchange), why));
    }
  }

 private:
  void CheckAgainstOtherStreams() {
    if (!runtime_.MayRace(*this)) return;
    std::vector<StreamRaces::Access> accesses;
    const auto add = [&](const std::map<uint32_t, Piece>& pieces, Direction direction) {
      for (const auto& [peer, piece] : pieces) {
        const Address address = ToAddress(piece.address);
        const Runtime::DeviceState* owner = runtime_.OwnerOf(address);
        const Allocation* allocation = owner == nullptr ? nullptr : owner->device->memory().Find(address);
        if (allocation != nullptr) accesses.push_back({{allocation->base, {address, piece.size}, direction}});
      }
    };
    for (const Part& part : request_.parts) {
      add(part.sends, Direction::kRead);
      add(part.receives, Direction::kWrite);
    }
    runtime_.CheckForRaces(*this, {.name = request_.function, .stack = stack_}, accesses);
  }

  std::shared_ptr<Communicator> communicator_;
  Request request_;
  Exchanges exchanges_;
  Runtime& runtime_ = communicator_->runtime_;
  uint64_t correlation_ = Runtime::ThisCall().correlation;
  HostStack stack_ = runtime_.CallerStack();
};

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
  runtime_.Enqueue(place, std::make_unique<Call>(shared_from_this(), request, std::move(exchanges)));
}

}  // namespace pemsim::hccl
