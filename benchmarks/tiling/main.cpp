// `tiling REPORT [ROWSxWIDTH...]` holds the choice of docs/choosing-tiles.md against the best of a
// sweep. REPORT is this card's `gpuprobe --full`. It exits with 1 if a choice is over 5% behind.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <gpuprobe/report_io.hpp>
#include <stdexcept>
#include <string>

#include "network.hpp"

namespace {

using namespace gpuprobe;
using namespace gpuprobe::tiling;

constexpr int layer_count = 4;
constexpr double target = 1.05;

std::vector<Layers> cases_of(std::vector<std::string> words) {
  if (words.empty()) {
    words = {"64x256",   "64x512",   "64x1024",   "64x4096",   "64x8192",   "128x2048",
             "128x5120", "128x8192", "192x6144",  "256x4096",  "320x2560",  "384x7168",
             "512x4096", "768x3072", "1024x4096", "1536x1536", "2048x4096", "4096x2048"};
  }
  std::vector<Layers> cases;
  for (const std::string& word : words) {
    constexpr int most = 16384;
    char* end = nullptr;
    const long rows = std::strtol(word.c_str(), &end, 10);
    const long width = *end == 'x' ? std::strtol(end + 1, &end, 10) : 0;
    if (*end != '\0' || std::min(rows, width) < 64 || std::max(rows, width) > most ||
        rows % 64 != 0 || width % 128 != 0) {
      throw std::runtime_error(word + " is not ROWSxWIDTH, multiples of 64 and 128 up to 16384");
    }
    cases.push_back({static_cast<int>(rows), static_cast<int>(width), layer_count});
  }
  return cases;
}

std::string name_of(const Choice& choice) {
  return std::to_string(choice.tile.rows) + "x" + std::to_string(choice.tile.columns) + ", " +
         std::to_string(choice.stages) + ", " + to_string(choice.strategy);
}

// Every tile with the stages that fit, launched in every way. The smallest tiles of a large product
// are left out: they lose by far, and would take most of the time.
std::vector<Choice> sweep(const Layers& layers, const DeviceInfo& device) {
  const std::vector<Tile> tiles = tiles_for(layers);
  const int most_blocks = 8 * std::max(device.sm_count, tiles.back().blocks(layers) / 2);
  std::vector<Choice> choices;
  for (const Tile& tile : tiles) {
    if (tile.blocks(layers) > most_blocks) continue;
    for (int stages = 2; stages <= most_stages(tile, device); stages += stages < 10 ? 1 : 2) {
      for (const Strategy strategy :
           {Strategy::stream, Strategy::stream_pdl, Strategy::graph, Strategy::graph_pdl}) {
        choices.push_back({tile, stages, strategy});
      }
    }
  }
  return choices;
}

// A loop of calls takes the longer of the card's time and the host's.
double microseconds(const KernelResult& result) {
  if (!result.time) throw std::runtime_error(result.name + " could not be timed");
  return std::max(result.time->value, result.host_time.value_or(Measurement{}).value);
}

bool quicker(const KernelResult& one, const KernelResult& other) {
  return microseconds(one) < microseconds(other);
}

// The least of hundreds of times is partly luck, so the sweep only names the choice's rivals.
bool choice_holds(Session& gpu, const Report& report, const Layers& layers) {
  constexpr std::size_t finalists = 8;
  const Network network(layers, gpu.device());
  std::vector<Entrant> entrants;
  for (const Choice& choice : sweep(layers, gpu.device())) {
    entrants.push_back({name_of(choice), network.call(choice)});
  }
  KernelProbe probe;
  probe.sampling = {3, 6, 0.03, std::chrono::milliseconds{100}};
  std::vector<KernelResult> swept = probe.race(gpu, entrants).entrants;
  std::sort(swept.begin(), swept.end(), quicker);

  const Choice choice = choose(report, layers);
  std::vector<Entrant> last{{name_of(choice), network.call(choice)}};
  for (const Entrant& entrant : entrants) {
    const auto is_it = [&](const KernelResult& result) { return result.name == entrant.name; };
    if (entrant.name != last.front().name &&
        std::any_of(swept.begin(), swept.begin() + finalists, is_it)) {
      last.push_back(entrant);
    }
  }
  for (const Entrant& entrant : last) network.check(entrant.call);
  probe.sampling = {15, 30, 0.01, std::chrono::milliseconds{100}};
  const std::vector<KernelResult> results = probe.race(gpu, last).entrants;
  const KernelResult& chosen = results.front();
  const KernelResult& best = *std::min_element(results.begin(), results.end(), quicker);

  const double ratio = microseconds(chosen) / microseconds(best);
  std::printf("| %d x %d | %s | %.1f | %s | %.1f | %.3f | %zu | %.2f |\n", layers.rows,
              layers.width, chosen.name.c_str(), microseconds(chosen), best.name.c_str(),
              microseconds(best), ratio, swept.size(),
              microseconds(swept[swept.size() / 2]) / microseconds(best));
  std::fflush(stdout);
  return ratio <= target;
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run([&] {
    if (argc < 2) throw std::runtime_error("usage: tiling REPORT [ROWSxWIDTH...]");
    const Report report = load_report(argv[1]);
    const std::vector<Layers> cases = cases_of({argv + 2, argv + argc});
    Session gpu;
    std::printf("%s\n", gpu.device().name.c_str());
    std::puts("| Rows x width | Chosen | us | Best | us | Ratio | Swept | Their median |");
    bool held = true;
    for (const Layers& layers : cases) held = choice_holds(gpu, report, layers) && held;
    return held ? 0 : 1;
  });
}
