// `record_samples FOLDER` saves each probe's raw samples from the present card, for the host
// tests of its analysis.
#include <iostream>

#include "measure/probe_run.hpp"
#include "probes/burn/launcher.hpp"
#include "probes/list.hpp"
#include "support/sample_file.hpp"

using namespace gpuprobe;

namespace {

template <class Options, class Plan>
void record(Session& session, const std::string& folder, const char* name,
            Plan (*plan)(const Options&, const Facts&),
            void (*collect)(Gpu&, const Plan&, Samples&)) {
  ProbeRun run(session, name);
  Gpu& gpu = run.gpu();
  const Plan planned = plan(Options{}, gpu.facts());
  std::ofstream out(folder + "/" + name + ".tsv");
  out << "# " << gpu.device().name << ", default options\n";
  test::write_samples(out, run.collect([&](Samples& samples) { collect(gpu, planned, samples); }));
  if (!out.flush()) throw std::runtime_error("cannot write to " + folder);
  std::cout << name << ": " << gpu.pacer().elapsed_seconds() << " s\n";
}

// For a burn, one thread's results of each arithmetic load: its name, seed, passes and words.
void record(Session& session, const std::string& folder, const char* name,
            burn::Plan (* /*plan*/)(const BurnProbe&, const Facts&),
            void (* /*collect*/)(Gpu&, const burn::Plan&, burn::Log&)) {
  const ProbeRun run(session, name);
  burn::Launcher launcher(run.gpu(), {});
  std::ofstream out(folder + "/" + name + ".txt");
  for (const burn::LoadInfo& each : burn::loads) {
    if (is_memory(each.load) || each.load == burn::Load::steps) continue;
    burn::Work work;
    while (work.passes == 1) {
      launcher.start(each.load, 1);
      work = launcher.finish().work;
    }
    out << each.name << std::hex << ' ' << work.seed << ' ' << work.passes;
    for (const u32 word : launcher.outcome().sample) out << ' ' << word;
    out << '\n';
  }
  if (!out.flush()) throw std::runtime_error("cannot write to " + folder);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: record_samples FOLDER");
  const std::string folder = argv[1];
  Session gpu;
#define GPUPROBE_RECORD(name) record(gpu, folder, #name, name::plan, name::collect);
  GPUPROBE_EACH_PROBE(GPUPROBE_RECORD)
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
