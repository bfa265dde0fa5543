#include "kernels/chain.hpp"

#include <set>

#include "kernels/region.hpp"
#include "support/catch.hpp"

using namespace gpuprobe;
using kernels::Chain;

namespace {

// Checks that one lap visits no place twice and stays inside.
void check_one_cycle(const Chain& chain) {
  std::set<u64> offsets;
  for (u32 position = 0; position < chain.links(); ++position)
    offsets.insert(chain.offset(position));
  CHECK(offsets.size() == chain.links());
  CHECK(*offsets.rbegin() < chain.bytes());
}

}  // namespace

TEST_CASE("a random chain is one cycle through every slot") {
  const std::size_t slots = GENERATE(1, 2, 3, 31, 32, 33, 1000, 4097);
  const u64 seed = GENERATE(0, 1, 99);
  Chain chain = Chain::random(slots * 4096, 4096, seed);
  check_one_cycle(chain);
  chain.scatter = 128;
  chain.laps = 7;
  check_one_cycle(chain);
}

TEST_CASE("a random chain has no stride that a prefetcher could learn") {
  const Chain chain = Chain::random(10'000 * std::size_t{128}, 128, 1);
  std::set<u64> steps;
  for (u32 i = 1; i < chain.links(); ++i) steps.insert(chain.offset(i) - chain.offset(i - 1));
  CHECK(steps.size() > chain.links() / 2);
}

TEST_CASE("a strided chain adds its stride and wraps") {
  const std::size_t stride = GENERATE(4, 12, 256, 1020, 1024);
  const Chain chain = Chain::strided(1024, stride);
  check_one_cycle(chain);
  for (u32 hop = 0; hop < 300; ++hop) {
    REQUIRE(chain.offset(chain.advance(0, hop)) == hop * stride % 1024);
  }
}

TEST_CASE("a region's checksum is the sum of its parts', past 4 GiB too") {
  CHECK(kernels::Region{nullptr, 48, 10}.checksum() == 10 + 11 + 12);
  const std::size_t first = (std::size_t{70} << 30) + 16;
  const kernels::Region whole{nullptr, 2 * first + 32, 0xfffffff0};
  const kernels::Region head{nullptr, first, whole.salt};
  const kernels::Region tail{nullptr, first + 32, whole.salt + static_cast<u32>(head.words())};
  CHECK(static_cast<u32>(head.checksum() + tail.checksum()) == whole.checksum());
}
