// What a sweep found, and how it is shown.
#pragma once

#include "experiments/trials/case.h"
#include "profiler/views/terminal.h"

namespace pemsim {

// One case, with one value of every axis.
struct SweepPoint {
  size_t design;
  size_t subject;  // Into SweepResult::cases.
  Choice tuning;   // Of that case's tunings.
  Measurement measurement;

  double microseconds() const { return measurement.summary.all.microseconds(); }
};

// One value of each axis that is not tuned.
struct Design {
  Choice choice;
  std::vector<size_t> best;  // For each case its fastest right point, or else its first.
  // Weighted sums over the cases. Empty if one has no right point.
  std::optional<double> microseconds;
  std::optional<double> untuned_microseconds;  // With the tunings that suit the first right design.
  std::optional<double> cost;
  bool on_front = false;  // No other is as cheap and faster, or cheaper and as fast.
};

struct SweepResult {
  std::string title;
  std::vector<Axis> axes;
  std::vector<Case> cases;
  std::vector<Design> designs;  // In the order of Combinations().
  std::vector<SweepPoint> points;

  bool IsTuned() const;
  // The fastest first, and those that are not right last.
  std::vector<const Design*> Ranked() const;
};

// Fills in all of each design but its choice and cost.
void RankDesigns(SweepResult& result);

// The first row is the headings, with ">" before those of numbers.
using Grid = std::vector<std::vector<std::string>>;
// Without `for_people`, numbers are plain.
Grid DesignGrid(const SweepResult& result, bool for_people);
Grid PointGrid(const SweepResult& result);

std::string SweepText(const SweepResult& result, const Terminal& terminal);
std::string CsvOf(const Grid& grid);
// One page that needs no network and no script.
std::string SweepPage(const SweepResult& result);

}  // namespace pemsim
