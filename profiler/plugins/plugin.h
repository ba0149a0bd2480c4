// A user's plug-in, as a probe.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/chip.h"
#include "pemsim/plugin.h"
#include "profiler/collect/profile.h"
#include "sim/probe.h"

namespace pemsim {

class Plugin : public Probe {
 public:
  // Throws UserError if it cannot be loaded, or declares a metric that is built in or among `taken`.
  Plugin(std::string path, Chip chip, std::vector<CustomMetric> taken);

  const std::vector<CustomMetric>& metrics() const { return metrics_; }
  // What it added during the last launch. Throws UserError if it misused the host.
  std::vector<CustomSeries> TakeSeries();

  Interests interests() const override;
  void OnLaunchStart(const LaunchEvent& event) override;
  void OnBlockStart(const BlockEvent& event) override;
  void OnBlockEnd(const BlockEvent& event) override;
  void OnInstruction(const InstructionEvent& event) override;
  void OnScalar(const ScalarEvent& event) override;
  void OnWait(const WaitEvent& event) override;
  void OnL2Access(const L2Event& event) override;
  void OnLaunchEnd(std::vector<Finding>& findings) override;

 private:
  struct Host {
    PemsimHost calls;
    Plugin* owner;
  };

  static Plugin& Of(const PemsimHost* host) { return *reinterpret_cast<const Host*>(host)->owner; }
  int32_t Declare(const char* name, const char* unit, const char* meaning);
  void Add(int32_t metric, PemsimSite site, double value);
  double Setting(const char* name);

  template <class Event>
  void Notify(void (*hook)(void*, const Event*), const Event& event) const {
    if (hook != nullptr) hook(hooks_.state, &event);
  }
  void NotifyAccess(const Access& access, Site site, int32_t core, Cycles time, bool is_scalar) const;
  PemsimLaunch DescribeLaunch(Cycles elapsed) const;
  // No exception may pass through the plug-in's code, so the first misuse is kept until it has returned.
  void NoteMisuse(const std::string& what);
  void RequireNoMisuse();

  std::string path_;
  Chip chip_;
  std::vector<CustomMetric> taken_;
  Host host_{};
  PemsimHooks hooks_{};
  bool is_initialised_ = false;
  std::string misuse_;
  std::vector<CustomMetric> metrics_;

  std::optional<LaunchEvent> launch_;
  std::string symbol_;
  std::string kernel_;
  std::vector<std::map<Site, double>> values_;  // By metric.
};

// Throws UserError.
std::deque<Plugin> LoadPlugins(const std::vector<std::string>& paths, const Chip& chip);

}  // namespace pemsim
