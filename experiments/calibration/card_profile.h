// Reads the CSV files that msprof writes on a card.
#pragma once

#include "experiments/calibration/measurements.h"

namespace pemsim {

// `path` is an op_summary or OpBasicInfo file, or a folder with such files. Gives the medians over the rows
// whose operator name contains `kernel`, with the pipe times of a PipeUtilization file beside them. Throws
// UserError.
Timing ReadCardProfile(const std::filesystem::path& path, const std::string& kernel);

// The lower of the two middle ones for an even number. `values` must not be empty.
double Median(std::vector<double> values);

}  // namespace pemsim
