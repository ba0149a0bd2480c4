#include "experiments/calibration/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/text.h"

namespace pemsim {
namespace {

constexpr double kSide = 380;
constexpr double kTop = 40;
constexpr double kLeft = 70;
constexpr double kSecondLeft = kLeft + kSide + 80;
constexpr double kWidestError = 0.5;
constexpr std::array kColors = {"#0072b2", "#e69f00", "#009e73", "#999999", "#cc79a7"};

std::string Escaped(const std::string& text) {
  return ReplacedAll(ReplacedAll(ReplacedAll(Printable(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string DecadeLabel(int decade) {
  const int unit = std::clamp(decade / 3, 0, 2);
  return fmt::format("{:g} {}", std::pow(10.0, decade - 3 * unit), std::array{"µs", "ms", "s"}[unit]);
}

class Canvas {
 public:
  void Line(double x1, double y1, double x2, double y2, std::string_view color) {
    svg_ += fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\"/>\n", x1, y1, x2, y2, color);
  }
  void Label(double x, double y, std::string_view anchor, const std::string& text) {
    svg_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                        Escaped(text));
  }
  void Dot(double x, double y, std::string_view color, const std::string& tip) {
    svg_ += fmt::format(
        "<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3.5\" fill=\"{}\" "
        "opacity=\".75\"><title>{}</title></circle>\n",
        x, y, color, Escaped(tip));
  }
  void Band(double x, double y, double height) {
    svg_ += fmt::format("<rect x=\"{}\" y=\"{:.1f}\" width=\"{}\" height=\"{:.1f}\" fill=\"#eaf3fa\"/>\n", x,
                        y, kSide, height);
  }

  std::string Finished() const {
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {0} {1}\" width=\"{0}\" height=\"{1}\" "
        "font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" "
        "fill=\"#fff\"/>\n{2}</svg>\n",
        kSecondLeft + kSide + 30, kTop + kSide + 50, svg_);
  }

 private:
  std::string svg_;
};

// Whole decades of microseconds.
struct TimeAxis {
  int first = 0;
  int last = 0;

  double Along(double time) const { return (std::log10(time) - first) / (last - first) * kSide; }
};

double HeightOfError(double error) {
  return kTop + kSide / 2 * (1 - std::clamp(error / kWidestError, -1.0, 1.0));
}

void DrawAxes(Canvas& canvas, const TimeAxis& axis) {
  constexpr double kBottom = kTop + kSide;
  canvas.Band(kSecondLeft, HeightOfError(0.15), HeightOfError(-0.15) - HeightOfError(0.15));
  for (int decade = axis.first; decade <= axis.last; ++decade) {
    const double along = axis.Along(std::pow(10.0, decade));
    for (const double left : {kLeft, kSecondLeft}) {
      canvas.Line(left + along, kTop, left + along, kBottom, "#ddd");
      canvas.Label(left + along, kBottom + 16, "middle", DecadeLabel(decade));
    }
    canvas.Line(kLeft, kBottom - along, kLeft + kSide, kBottom - along, "#ddd");
    canvas.Label(kLeft - 6, kBottom - along + 4, "end", DecadeLabel(decade));
  }
  for (int percent = -50; percent <= 50; percent += 25) {
    const double y = HeightOfError(percent / 100.0);
    canvas.Line(kSecondLeft, y, kSecondLeft + kSide, y, percent == 0 ? "#555" : "#ddd");
    canvas.Label(kSecondLeft - 6, y + 4, "end", fmt::format("{:+}%", percent));
  }
  canvas.Line(kLeft, kBottom, kLeft + kSide, kTop, "#555");
  canvas.Label(kLeft, kTop - 14, "start", "Simulated duration");
  canvas.Label(kSecondLeft, kTop - 14, "start", "Error; the band is ±15%");
  for (const double left : {kLeft, kSecondLeft})
    canvas.Label(left + kSide / 2, kBottom + 38, "middle", "Measured on a card");
}

}  // namespace

std::string PlotOf(const std::vector<Measurement>& cases, const Trial& trial) {
  std::vector<double> times;
  std::set<std::string> grades;
  for (size_t i = 0; i < cases.size(); ++i) {
    times.insert(times.end(), {cases[i].measured.duration, trial.timings[i].duration});
    grades.insert(cases[i].grade);
  }
  const TimeAxis axis{static_cast<int>(std::floor(std::log10(std::ranges::min(times)))),
                      static_cast<int>(std::floor(std::log10(std::ranges::max(times)))) + 1};
  Canvas canvas;
  DrawAxes(canvas, axis);
  for (size_t place = 0; const std::string& grade : grades) {
    const char* color = kColors[place % kColors.size()];
    const double y = kTop + 16 * static_cast<double>(++place);
    if (!grade.empty()) {
      canvas.Dot(kLeft + 14, y, color, grade);
      canvas.Label(kLeft + 24, y + 4, "start", "Grade " + grade);
    }
    for (size_t i = 0; i < cases.size(); ++i) {
      if (cases[i].grade != grade) continue;
      const double x = axis.Along(cases[i].measured.duration);
      const double error = ErrorOf(trial.timings[i].duration, cases[i].measured.duration);
      const std::string tip = fmt::format("{}: {:+.1f}%", cases[i].name, 100 * error);
      canvas.Dot(kLeft + x, kTop + kSide - axis.Along(trial.timings[i].duration), color, tip);
      canvas.Dot(kSecondLeft + x, HeightOfError(error), color, tip);
    }
  }
  return canvas.Finished();
}

}  // namespace pemsim
