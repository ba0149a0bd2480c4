// Pairs the calls of a group of ranks, and holds their streams until each exchange has happened.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/hccl/part.h"

namespace pemsim::hccl {

// One call of one rank.
struct Request {
  const char* function;
  uint64_t count;
  Bytes bytes;  // What tools divide by its time.
  // A collective has one. Otherwise each has one send or one receive.
  std::vector<Part> parts;
  bool is_collective = true;
};

class Communicator : public std::enable_shared_from_this<Communicator> {
 public:
  Communicator(Runtime& runtime, std::string name, uint32_t ranks)
      : runtime_(runtime), name_(std::move(name)), members_(ranks) {}

  const std::string& name() const { return name_; }
  uint32_t size() const { return static_cast<uint32_t>(members_.size()); }
  // Once it has failed, so does every later call.
  const std::optional<AclFailure>& failure() const { return failure_; }

  // These throw AclFailure.
  void Join(uint32_t rank, int32_t device);
  void Post(StreamPlace place, const Request& request);

  void Leave(uint32_t rank) { members_[rank].has_left = true; }

 private:
  struct Member {
    std::optional<int32_t> device;
    bool has_left = false;
  };

  class Call;

  struct Exchange {
    std::vector<uint32_t> missing;  // The ranks that have not called yet.
    std::vector<Part> parts;
    size_t arrived = 0;  // Streams that have come to it.
    Cycles start;
    std::optional<Cycles> end;
    Period shown;       // To tools.
    StreamClock known;  // What its streams knew when they came to it.
  };
  using Exchanges = std::vector<std::shared_ptr<Exchange>>;

  // The exchanges of all ranks, or from one rank to another. Each side's nth call belongs to the nth.
  struct Channel {
    std::deque<std::shared_ptr<Exchange>> unpaired;
    std::map<uint32_t, size_t> calls_ahead;  // By side: how many of those it has called.
    Cycles free;
  };

  Channel& ChannelOf(const Part& part, bool is_collective);
  std::shared_ptr<Exchange> Pair(const Part& part, bool is_collective);
  void Arrive(const Task& task, Exchange& exchange, Channel& channel);
  static std::string Holdup(const Exchange& exchange);
  void Fail(HcclResult code, const std::string& message);

  Runtime& runtime_;
  std::string name_;
  std::vector<Member> members_;
  Channel collectives_;
  std::map<std::pair<uint32_t, uint32_t>, Channel> links_;
  std::optional<AclFailure> failure_;
};

}  // namespace pemsim::hccl
