#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "host/probes/recorded.hpp"
#include "probes/access_pattern/plan.hpp"
#include "probes/bandwidth/numa.hpp"
#include "probes/bandwidth/plan.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("on every card DRAM samples are short and far beyond L2") {
  for (const Facts& facts : all_cards()) {
    CAPTURE(facts.device.name);
    const bandwidth::Plan plan = bandwidth::plan({}, facts);
    CHECK(plan.dram_bytes >= 12 * facts.device.l2_bytes);
    CHECK(plan.dram_bytes <= 1536 * mib);
    CHECK(plan.window_bytes <= facts.dram_bytes_in(500));
    CHECK(plan.window_bytes >= facts.dram_bytes_in(200));
    CHECK(plan.l2_tiles_per_block >= 2);
    CHECK(plan.l2_bytes() <= facts.device.l2_bytes / 3);

    const access_pattern::Plan sweeps = access_pattern::plan({}, facts);
    CHECK(sweeps.footprints.back().bytes >= 4 * facts.device.l2_bytes);
    for (const access_pattern::Footprint& footprint : sweeps.footprints) {
      CHECK(footprint.bytes <= sweeps.bytes);
      CHECK(footprint.window_bytes <= facts.dram_bytes_in(400));
    }
  }
}

TEST_CASE("with less memory the DRAM figure scales down, is flagged, and then goes") {
  Facts facts = h100();
  facts.available_bytes = 480 * mib;
  CHECK(bandwidth::plan({}, facts).dram_bytes == 480 * mib);
  CHECK_FALSE(bandwidth::plan({}, facts).small_buffer);
  facts.available_bytes = 160 * mib;
  const BandwidthResult result =
      bandwidth::analyse(bandwidth::plan({}, facts), recorded("h100", "bandwidth"));
  CHECK(there(result.dram_read).flags == std::vector<std::string>{flag::small_buffer});
  facts.available_bytes = 64 * mib;
  CHECK(bandwidth::plan({}, facts).dram_bytes == 0);
}

TEST_CASE("wrong bandwidth options are refused by name") {
  const auto refused = [](const BandwidthProbe& probe, const char* words) {
    check_error(ErrorCode::invalid_argument, words, [&] { return bandwidth::plan(probe, h100()); });
  };
  refused({.bytes = 0}, "footprint is 0 bytes");
  refused({.bytes = 1024 * gib}, "is 1024 GiB; it must be from 1 MiB to 80 GiB");
  refused({.host_bytes = 0}, "transfer size is 0");
  refused({.dram = false, .caches = false, .host = false}, "nothing to measure");
  CHECK(bandwidth::plan({.bytes = 9 * gib}, h100()).dram_bytes == 9 * gib);
}

TEST_CASE("recorded bandwidths are shares of the right limits") {
  const std::string card = GENERATE("h100", "h200");
  const BandwidthResult result =
      bandwidth::analyse(bandwidth::plan({}, card_named(card)), recorded(card, "bandwidth"));
  CHECK(there(result.dram_read).limit.value_or(0) ==
        Approx(card == "h100" ? 3352 : 4814).margin(1));
  CHECK(there(result.dram_read).share_of_limit().value_or(0) == Approx(0.965).margin(0.015));
  CHECK(there(result.shared_read).share_of_limit().value_or(0) == Approx(0.995).margin(0.005));
  CHECK_FALSE(there(result.l2_read).limit);
  CHECK(result.skipped.empty());
}

TEST_CASE("a figure above the limit is flagged and not clamped") {
  Samples samples;
  samples.add("dram.read", {{3500}, 1980, {}});
  const Measurement read =
      there(bandwidth::analyse(bandwidth::plan({}, h100()), samples).dram_read);
  CHECK(read.value == 3500);
  CHECK(read.flags == std::vector<std::string>{flag::above_limit});
}

TEST_CASE("the least bytes in flight are the first to reach 95% of the peak") {
  Samples samples;
  for (const auto& [bytes, speed] :
       {std::pair{8192, 1000.0}, {16384, 1890.0}, {32768, 1910.0}, {65536, 2000.0}}) {
    samples.add(access_pattern::in_flight, bytes, {{speed}, 1980, {}});
  }
  const Measurement least =
      there(access_pattern::analyse(access_pattern::plan({}, h100()), samples).bytes_in_flight);
  CHECK(least.low == 16384);
  CHECK(least.value == 32768);

  const AccessPatternResult real =
      access_pattern::analyse(access_pattern::plan({}, h100()), recorded("h100", "access_pattern"));
  CHECK(there(real.bytes_in_flight).value == Approx(44 * kib).epsilon(0.25));
}

TEST_CASE("a quick profile's memory gets clear of any card's L2") {
  for (Facts facts : all_cards()) {
    CAPTURE(facts.device.name);
    facts.available_bytes = quick_bytes(facts.device) - 32 * mib;
    CHECK_FALSE(bandwidth::plan({}, facts).small_buffer);
  }
  CHECK(quick_bytes(h100().device) == 512 * mib);
}

TEST_CASE("a coarse timer's tick does not put a figure above its limit") {
  const bandwidth::Plan plan = bandwidth::plan({}, h100());
  const auto flags = [&](double share, double tick_ns) {
    Samples samples;
    samples.timer_tick_ns = tick_ns;
    samples.add("dram.read", {{share * plan.dram_limit.value_or(0)}});
    return there(bandwidth::analyse(plan, samples).dram_read).flags;
  };
  CHECK(flags(1.005, 1024).empty());
  CHECK(flags(1.005, 32) == std::vector<std::string>{flag::above_limit});
  CHECK(flags(1.03, 1024) == std::vector<std::string>{flag::above_limit});
}

TEST_CASE("the extended figures are absent without a skip unless they are asked for") {
  Samples samples;
  samples.add("host.sm_duplex", {{70}});
  samples.skipped["host.far_to_device"] = reason::unsupported;
  Facts facts = h100();
  facts.pcie_generation = 5;
  facts.pcie_width = 16;
  const BandwidthResult usual = bandwidth::analyse(bandwidth::plan({}, facts), samples);
  CHECK_FALSE(usual.sm_duplex);
  CHECK(skip_in_report(usual, "host.far_to_device").empty());
  const BandwidthResult all =
      bandwidth::analyse(bandwidth::plan({.extended = true}, facts), samples);
  CHECK(there(all.sm_duplex).flags == std::vector<std::string>{flag::above_limit});
  CHECK(skip_in_report(all, "host.far_to_device") == reason::unsupported);
}

TEST_CASE("the far NUMA node is the most distant one that has processors") {
  const std::filesystem::path nodes =
      std::filesystem::temp_directory_path() / ("gpuprobe-nodes-" + std::to_string(getpid()));
  const auto add = [&](const char* name, const char* processors, const char* distances) {
    std::filesystem::create_directories(nodes / name);
    std::ofstream(nodes / name / "cpulist") << processors << '\n';
    std::ofstream(nodes / name / "distance") << distances << '\n';
  };
  add("node0", "0-15", "10");
  CHECK_FALSE(bandwidth::farthest_node(0, nodes));
  add("node0", "0-15", "10 12 32 80");
  add("node1", "16-31", "12 10 32 80");
  add("node8", "32-47,96-111", "32 21 10 80");
  add("node9", "", "80 80 80 10");
  CHECK(bandwidth::farthest_node(0, nodes) == 8);
  CHECK(bandwidth::farthest_node(8, nodes) == 0);
  CHECK_FALSE(bandwidth::farthest_node(5, nodes));
  std::filesystem::remove_all(nodes);
}
