#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

#include "cuda/launch.cuh"
#include "timing/array_work.hpp"

namespace gpuprobe::timing {
namespace {

constexpr int array_threads = 256;
constexpr int array_items = Neighbours::most / array_threads;  // for each thread

// Calls `use` with a word as wide as an element. The kernels branch on the type at run time, so
// that there is one of each to compile.
template <class Use>
__device__ __forceinline__ void with_word(const Elements& all, Use use) {
  if (all.encoding.bytes == 1) return use(std::uint8_t{});
  if (all.encoding.bytes == 2) return use(std::uint16_t{});
  if (all.encoding.bytes == 4) return use(std::uint32_t{});
  use(std::uint64_t{});
}

// With no `from`, it fills.
__global__ void __launch_bounds__(array_threads)
    move_elements(const __grid_constant__ Elements to, const __grid_constant__ Elements from,
                  u64 filling) {
  with_word(to, [&](auto word) {
    using Word = decltype(word);
#pragma unroll 1
    for (u64 i = u64{blockIdx.x} * array_threads + threadIdx.x; i < to.count;
         i += u64{gridDim.x} * array_threads) {
      *reinterpret_cast<Word*>(to.at(i)) = from.data != nullptr
                                               ? *reinterpret_cast<const Word*>(from.at(i))
                                               : static_cast<Word>(filling);
    }
  });
}

__device__ __noinline__ const std::byte* strided_element(const Elements& all, u64 index) {
  return all.at(index);
}

// All of a thread's loads are issued before any is used. Past the end it repeats the last element.
__device__ __forceinline__ void load_items(const Elements& all, u64 first,
                                           u64 (&bits)[array_items]) {
  const std::byte* places[array_items];
#pragma unroll
  for (int item = 0; item < array_items; ++item) {
    const u64 index = min(first + item * array_threads, u64{all.count} - 1);
    places[item] =
        all.rank == 0 ? all.data + index * all.encoding.bytes : strided_element(all, index);
  }
  with_word(all, [&](auto word) {
    using Word = decltype(word);
#pragma unroll
    for (int item = 0; item < array_items; ++item)
      bits[item] = *reinterpret_cast<const Word*>(places[item]);
  });
}

struct MergeDifferences {
  __device__ Differences operator()(const Differences& a, const Differences& b) const {
    return {a.count + b.count, a.not_finite + b.not_finite, min(a.first, b.first),
            max(a.last, b.last), fmax(a.largest, b.largest)};
  }
};

template <class T>
__device__ ::cuda::atomic_ref<T, ::cuda::thread_scope_device> shared_by_blocks(T& value) {
  return ::cuda::atomic_ref<T, ::cuda::thread_scope_device>(value);
}

// A block judges one run of neighbours. The last run is moved back to be whole, so that a few
// elements at the end are not held to their own size alone.
__global__ void __launch_bounds__(array_threads)
    compare_elements(const __grid_constant__ Elements got, const __grid_constant__ Elements want,
                     const Allowance allowance, Differences* total) {
  using SumNeighbours = cub::BlockReduce<Neighbours, array_threads>;
  using SumDifferences = cub::BlockReduce<Differences, array_threads>;
  __shared__ SumNeighbours::TempStorage neighbours_room;
  __shared__ SumDifferences::TempStorage differences_room;
  __shared__ double wants[Neighbours::most];
  __shared__ double usual;
  __shared__ bool off_on_average;

  const u64 count = want.count;
  const u64 own_first = u64{blockIdx.x} * Neighbours::most;
  const u64 first = min(own_first, count - min(count, u64{Neighbours::most})) + threadIdx.x;
  u64 got_bits[array_items];
  u64 want_bits[array_items];
  load_items(got, first, got_bits);
  load_items(want, first, want_bits);
  u32 unequal = 0;  // a bit for each item
#pragma unroll
  for (int item = 0; item < array_items; ++item) {
    const u64 index = first + item * array_threads;
    if (index >= own_first && index < count && got_bits[item] != want_bits[item])
      unequal |= 1U << item;
  }
  const bool one_type = got.encoding.bytes == want.encoding.bytes &&
                        got.encoding.kind == want.encoding.kind &&
                        got.encoding.fraction_bits == want.encoding.fraction_bits;
  if (one_type && blockIdx.x > 0 && __syncthreads_or(unequal) == 0) return;

  double gots[array_items];
  const Wanted wanted{wants, static_cast<int>(min(count, u64{Neighbours::most}))};
  const auto place = [](int item) { return static_cast<int>(threadIdx.x) + item * array_threads; };
#pragma unroll
  for (int item = 0; item < array_items; ++item) {
    gots[item] = got.encoding.value(got_bits[item]);
    wants[place(item)] = want.encoding.value(want_bits[item]);
  }
  __syncthreads();
  Neighbours near;
#pragma unroll
  for (int item = 0; item < array_items; ++item) {
    if (place(item) < wanted.count) near = near + allowance.sums(gots[item], wanted, place(item));
  }
  near = SumNeighbours(neighbours_room).Reduce(near, ::cuda::std::plus<>{});
  if (threadIdx.x == 0) {
    usual = allowance.usual(near);
    off_on_average = allowance.exceeded_on_average(near);
    if (blockIdx.x == 0) total->usual = usual;
  }
  __syncthreads();

  const auto beyond = [&](const Allowance& limit) {
    u32 items = 0;
#pragma unroll
    for (int item = 0; item < array_items; ++item) {
      const u64 index = first + item * array_threads;
      if (index >= own_first && index < count &&
          limit.exceeded(gots[item], wanted, place(item), usual))
        items |= 1U << item;
    }
    return items;
  };
  u32 wrong = allowance.bitwise ? unequal : beyond(allowance);
  if (__syncthreads_or(wrong) == 0) {
    if (!off_on_average) return;
    wrong = beyond(allowance.average());
  }

  Differences found;
#pragma unroll
  for (int item = 0; item < array_items; ++item) {
    if ((wrong >> item & 1) == 0) continue;
    const u64 index = first + item * array_threads;
    const double error = fabs(gots[item] - wants[place(item)]);
    found = MergeDifferences{}(
        found, {1, isfinite(gots[item]) ? 0U : 1U, index, index, isfinite(error) ? error : 0});
  }
  found = SumDifferences(differences_room).Reduce(found, MergeDifferences{});
  if (threadIdx.x != 0 || found.count == 0) return;
  constexpr auto relaxed = ::cuda::memory_order_relaxed;
  shared_by_blocks(total->count).fetch_add(found.count, relaxed);
  shared_by_blocks(total->not_finite).fetch_add(found.not_finite, relaxed);
  shared_by_blocks(total->first).fetch_min(found.first, relaxed);
  shared_by_blocks(total->last).fetch_max(found.last, relaxed);
  // Numbers that are not negative are in the order of their bits.
  shared_by_blocks(reinterpret_cast<long long&>(total->largest))
      .fetch_max(__double_as_longlong(found.largest), relaxed);
}

std::size_t bytes_of(const Elements& all) {
  return all.count * all.encoding.bytes;
}

std::size_t runs_of(const Elements& all) {
  return (all.count + Neighbours::most - 1) / Neighbours::most;
}

void fill_elements(const Gpu& gpu, const Elements& to, u64 bits) {
  if (to.count == 0) return;
  if (to.rank == 0 && (bits == 0 || ~bits == 0)) {
    return cuda::check(cudaMemsetAsync(to.data, bits == 0 ? 0 : 0xff, bytes_of(to), gpu.stream()),
                       "filling an array");
  }
  cuda::launch(gpu.stream(), {runs_of(to), array_threads}, move_elements, to, Elements{}, bits);
}

double element_at(const Gpu& gpu, const Elements& all, u64 index) {
  u64 bits = 0;
  gpu.download(&bits, all.at(index), all.encoding.bytes);
  return all.encoding.value(bits);
}

Differences differences_of(const Gpu& gpu, const Elements& got, const Elements& want,
                           const Allowance& allowance) {
  Differences found;
  auto* const total = gpu.records() + Gpu::record_count - 1;  // which no loop of calls reaches
  static_assert(sizeof found <= sizeof *total);
  gpu.upload(total, &found, sizeof found);
  cuda::launch(gpu.stream(), {runs_of(want), array_threads}, compare_elements, got, want, allowance,
               reinterpret_cast<Differences*>(total));
  gpu.download(&found, total, sizeof found);
  return found;
}

}  // namespace

void load_array_work() {
  cuda::load(move_elements, compare_elements);
}

bool is_reachable(const Gpu& gpu, const DeviceArray& array) {
  if (elements_of(array).count == 0) return true;
  cudaPointerAttributes where{};
  return cuda::succeeded(cudaPointerGetAttributes(&where, array.data)) &&
         where.devicePointer == array.data && array.data != nullptr &&
         (where.type != cudaMemoryTypeDevice || where.device == gpu.device().ordinal);
}

void copy_array(const Gpu& gpu, const DeviceArray& to, const DeviceArray& from) {
  const Elements target = elements_of(to);
  const Elements source = elements_of(from);
  if (target.count == 0 || to.read_only) return;
  if (target.rank == 0 && source.rank == 0) {
    return cuda::check(
        cudaMemcpyAsync(to.data, from.data, bytes_of(target), cudaMemcpyDefault, gpu.stream()),
        "copying an array");
  }
  cuda::launch(gpu.stream(), {runs_of(target), array_threads}, move_elements, target, source, 0);
}

void zero_array(const Gpu& gpu, const DeviceArray& array) {
  if (!array.read_only) fill_elements(gpu, elements_of(array), 0);
}

void poison_array(const Gpu& gpu, const DeviceArray& array) {
  const Elements all = elements_of(array);
  if (!array.read_only) fill_elements(gpu, all, all.encoding.integer() ? 1 : ~u64{0});
}

Differences compare_arrays(const Gpu& gpu, const DeviceArray& got, const DeviceArray& want,
                           const Allowance& allowance) {
  const Elements gots = elements_of(got);
  const Elements wants = elements_of(want);
  if (wants.count == 0) return {};
  // Equal bits are quickest to see in the widest words.
  const auto as_words = [](const Elements& all) {
    return Elements{all.data, bytes_of(all) / 8, encoding_of(ElementType::uint64)};
  };
  const auto has_words = [](const Elements& all) {
    return all.rank == 0 && (reinterpret_cast<std::uintptr_t>(all.data) | bytes_of(all)) % 8 == 0;
  };
  if (allowance.bitwise && has_words(gots) && has_words(wants) &&
      differences_of(gpu, as_words(gots), as_words(wants), allowance).count == 0) {
    return {};
  }
  Differences found = differences_of(gpu, gots, wants, allowance);
  if (found.count == 0) return found;
  found.first_got = element_at(gpu, gots, found.first);
  found.first_wanted = element_at(gpu, wants, found.first);
  return found;
}

void ArrayCopies::take(const Gpu& gpu, const Arrays& originals) {
  const auto room_for = [](const DeviceArray& array) {
    return round_up(bytes_of(elements_of(array)), 256);
  };
  std::size_t bytes = 0;
  for (const DeviceArray& array : originals) bytes += room_for(array);
  if (buffers_.empty() || buffers_.back().size() < bytes) buffers_.push_back(gpu.allocate(bytes));
  copies_ = originals;
  std::byte* next = buffers_.back().data();
  for (std::size_t i = 0; i < copies_.size(); next += room_for(copies_[i++])) {
    DeviceArray& copy = copies_[i];
    copy.data = next;
    copy.strides.clear();
    copy.read_only = false;
    copy.owner.reset();
    copy_array(gpu, copy, originals[i]);
  }
}

}  // namespace gpuprobe::timing
