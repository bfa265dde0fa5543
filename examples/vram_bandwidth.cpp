// Is all of the memory equally fast?
// Each line is "DRAM-Bandwidth of %i. Chunk: %f GByte/s", or the same with "L2-Cache-Bandwidth".
// Unlike Nai's benchmark, which exposed the GTX 970's slow segment, it warms up, leaves some memory
// free, and in its L2 pass reads only what fits in L2.
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>

#include "example.hpp"

namespace {

constexpr const char* about =
    "Reads all free memory chunk by chunk, from DRAM and then from L2.\n"
    "  --chunk-size=MIB  the size of a chunk (128)\n"
    "  --max-memory=MIB  the most to scan (all that is free, less some headroom)\n";

int vram_bandwidth(const example::Options& options) {
  constexpr std::size_t mib = 1 << 20;
  gpuprobe::ScanOptions scan;
  scan.chunk_bytes = options.count("--chunk-size").value_or(128) * mib;
  if (const auto most = options.count("--max-memory")) scan.max_bytes = *most * mib;

  gpuprobe::Session gpu = options.open();
  const gpuprobe::ScanResult result = gpuprobe::BandwidthProbe::scan(gpu, scan);
  const gpuprobe::MemoryMap& map = result.map;

  const int chunks = static_cast<int>(map.chunks.size());
  std::printf("Allocated %i Chunks\n", chunks);
  for (int i = 0; i < chunks; ++i) {
    const auto speed = map.chunks[i].dram_read;
    if (speed) std::printf("DRAM-Bandwidth of %i. Chunk: %f GByte/s\n", i, *speed);
  }
  for (int i = 0; i < chunks; ++i) {
    const auto speed = map.chunks[i].l2_read;
    if (speed) std::printf("L2-Cache-Bandwidth of %i. Chunk: %f GByte/s\n", i, *speed);
  }

  using gpuprobe::MemoryVerdict;
  if (map.verdict == MemoryVerdict::inconclusive) return example::Conclusion().none(result.skipped);
  std::printf("# Scanned %.0f%% of the card's memory", 100 * map.coverage);
  if (map.verdict == MemoryVerdict::uniform) std::printf("; it is uniform");
  if (map.verdict == MemoryVerdict::corrupt) std::printf("; it is corrupt");
  for (const gpuprobe::MemorySegment& segment : map.segments) {
    if (!segment.slow) continue;
    std::printf("; chunks %zu to %zu are %.0f%% slow", segment.first_chunk,
                segment.first_chunk + segment.chunk_count - 1, 100 * (1 - segment.relative_speed));
  }
  std::printf(".\n");
  return map.verdict == MemoryVerdict::uniform ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, about, vram_bandwidth);
}
