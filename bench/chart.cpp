// Draws ratios as an SVG file, on a logarithmic axis.
#include "bench.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

namespace bench {
namespace {

const int LABELS = 250, OCTAVE = 90, ROW = 20, LOWEST = -1, HIGHEST = 4;

std::string escaped(const std::string &text) {
  std::string out;
  for (char c : text) out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : std::string(1, c);
  return out;
}

// Ratios beyond the axis are drawn at its ends.
double x_of(double ratio) {
  return LABELS + OCTAVE * (std::min<double>(HIGHEST, std::max<double>(LOWEST, std::log2(ratio))) - LOWEST);
}

} // namespace

double geometric_mean(const std::vector<double> &values) {
  auto add_log = [](double sum, double value) { return sum + std::log(value); };
  return std::exp(std::accumulate(values.begin(), values.end(), 0.0, add_log) / values.size());
}

std::string chart(const std::vector<Series> &all) {
  const double right = x_of(HUGE_VAL), one = x_of(1);
  std::ostringstream rows, svg;
  rows.precision(1), rows << std::fixed;
  int y = 2 * ROW;
  std::string heading;
  for (const Series &series : all) {
    if (series.heading != heading) {
      heading = series.heading, y += ROW + 6;
      rows << "<text x='8' y='" << y << "' font-weight='bold'>" << escaped(heading) << "</text>\n";
    }
    y += ROW;
    const double mean = geometric_mean(series.ratios), end = x_of(mean);
    rows << "<text x='20' y='" << y << "'>" << escaped(series.name) << "</text><rect x='"
         << std::min(one, end) << "' y='" << y - 11 << "' width='" << std::abs(end - one)
         << "' height='14' fill='#9cc3e6'/><text x='" << right + 12 << "' y='" << y << "'>" << mean
         << "</text>\n<path stroke='#123' opacity='.6' d='";
    for (double ratio : series.ratios) rows << 'M' << x_of(ratio) << ' ' << y - 9 << "v10";
    rows << "'/>\n";
  }

  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << right + 50 << "' height='" << y + ROW
      << "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n"
      << "<text x='8' y='18'>Times faster than the rival, on " << ranks()
      << " ranks. A bar is the geometric mean, and a tick is one load.</text>\n";
  for (int octave = LOWEST; octave <= HIGHEST; octave++) {
    const double ratio = std::exp2(octave);
    svg << "<path d='M" << x_of(ratio) << " 48V" << y + 8 << "' stroke='" << (octave ? "#ddd" : "#888")
        << "'/><text x='" << x_of(ratio) << "' y='42' text-anchor='middle'>" << ratio << "</text>\n";
  }
  return svg.str() + rows.str() + "</svg>\n";
}

} // namespace bench
