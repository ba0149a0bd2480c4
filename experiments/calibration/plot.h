// Draws simulated against measured times.
#pragma once

#include "experiments/calibration/errors.h"

namespace pemsim {

// An SVG image with two panels: the times on logarithmic axes, and the error of each.
std::string PlotOf(const std::vector<Measurement>& cases, const Trial& trial);

}  // namespace pemsim
