/// @file
/// What a scan found out about a card's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace gpuprobe {

/// A scan's conclusion.
enum class MemoryVerdict {
  uniform,       ///< Every chunk that was scanned is as fast as the others.
  slow,          ///< Some segments are slower, and stayed so when measured again.
  corrupt,       ///< Some chunk did not read back what was written.
  inconclusive,  ///< The card was disturbed, the scan was cut short, or it had only one chunk.
};

/// One piece of memory that was timed alone.
struct MemoryChunk {
  /// Bytes scanned before this chunk. CUDA does not reveal physical addresses.
  std::size_t offset = 0;
  std::size_t bytes = 0;              ///< The chunk's length.
  std::optional<std::size_t> buffer;  ///< Which of the caller's buffers holds it, if any.
  std::optional<double> dram_read;    ///< GB/s from memory.
  std::optional<double> l2_read;      ///< GB/s over a part of the chunk that fits in L2.
  std::uint64_t errors = 0;           ///< 16-byte words that read back wrong.
};

/// Neighbouring chunks that behave alike.
struct MemorySegment {
  std::size_t first_chunk = 0;  ///< Index into MemoryMap::chunks.
  std::size_t chunk_count = 0;  ///< How many chunks it spans.
  std::size_t offset = 0;       ///< The first chunk's offset.
  std::size_t bytes = 0;        ///< The chunks' total length.
  double dram_read = 0;         ///< Their median, in GB/s.
  double relative_speed = 1;    ///< Against the card's good chunks: 0.9 is 10% slower.
  bool slow = false;            ///< Whether that is slow enough to be a finding.
};

/// The bandwidth of memory, chunk by chunk.
struct MemoryMap {
  MemoryVerdict verdict = MemoryVerdict::inconclusive;  ///< The conclusion.
  std::size_t scanned_bytes = 0;        ///< The total of the chunks that were timed.
  double coverage = 0;                  ///< How much of the card's memory they are, from 0 to 1.
  std::vector<MemoryChunk> chunks;      ///< In the order of allocation, or of the caller's list.
  std::vector<MemorySegment> segments;  ///< The timed chunks, grouped.
};

}  // namespace gpuprobe
