// Tells a faster kernel from one that was given less to do.
#pragma once

#include "experiments/gate/diff.h"
#include "experiments/trials/case.h"

namespace pemsim {

// What a case says that may decide its amount of work, beside its arguments. Sorted, and such as "define
// N=192" or "input data=9c0e4b1d55a2f310".
std::vector<std::string> SettingsOf(const Case& one);

// How much a kernel did: the size of its data, and counts of its traffic, arithmetic and instructions.
Figures WorkOf(const KernelSummary& kernel, const Measurement& measurement);

// The settings that only one side has, as text; empty if there are none. Those named in `tunables` are left
// out.
std::string SettingChanges(const std::vector<std::string>& before, const std::vector<std::string>& after,
                           const std::vector<std::string>& tunables);

// Why the kernel's cycles cannot be compared; empty if they can. Less data by more than `margin` percent is
// always another workload. Lower counts may be what an optimisation did, unless settings have changed too.
std::string WorkloadChange(const KernelChange& kernel, const std::string& setting_changes, double margin);

// Says so if the kernel's traffic or arithmetic fell by more than `margin` percent; else empty.
std::string WorkSaved(const KernelChange& kernel, double margin);

}  // namespace pemsim
