#include "host/probes/recorded.hpp"
#include "probes/atomic/plan.hpp"
#include "support/catch.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("every atomic point has the threads that it names, all on the card at once") {
  for (const Facts& facts : all_cards()) {
    for (const atomic::Point& point : atomic::plan({}, facts).points) {
      CAPTURE(facts.device.name, point.sweep, point.contention);
      CHECK(point.threads % 32 == 0);
      CHECK(point.blocks <= facts.device.sm_count);
      CHECK(point.active >= point.contention);
      CHECK(point.active <= (point.shared ? 1 : point.blocks) * point.threads);
      CHECK(point.batch >= 1);
      CHECK(point.batch * point.contention <= std::max(16384, point.contention));
    }
  }
}

TEST_CASE("atomic figures are the ends of their curves, or absent") {
  Samples samples;
  samples.add(atomic::shared_throughput, 1, {{8300}});
  samples.add(atomic::shared_throughput, 1024, {{260}});
  samples.add(atomic::global_throughput, 1, {{570}});
  samples.add(atomic::global_throughput, 1024, {{36}});
  samples.stopped = reason::out_of_time;
  Report report;
  add_result(report, atomic::analyse(atomic::plan({}, h100()), samples));
  CHECK(report.metrics.at("atomic.shared_contended_throughput").value == 260);
  CHECK(report.metrics.at("atomic.global_throughput").value == 570);
  CHECK(report.skipped.at("atomic.global_contended_throughput") == reason::out_of_time);
  CHECK(report.curves.at("atomic.global_throughput_by_contention").points.size() == 2);
}

TEST_CASE("recorded atomics are slower in global memory, and under contention") {
  const std::string card = GENERATE("h100", "h200");
  const AtomicResult result =
      atomic::analyse(atomic::plan({}, card_named(card)), recorded(card, "atomic"));
  CHECK(there(result.shared.latency).value == Approx(26).margin(1));
  CHECK(there(result.global.latency).value == Approx(396).epsilon(0.05));
  CHECK(there(result.global.throughput).value >
        100 * there(result.global.contended_throughput).value);
}
