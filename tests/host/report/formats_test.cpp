// Text helpers, the table, CSV, Prometheus and the page's content.
#include <cmath>
#include <gpuprobe/formats.hpp>
#include <gpuprobe/page.hpp>
#include <gpuprobe/report_io.hpp>
#include <sstream>

#include "expect.hpp"
#include "render/page/scale.hpp"
#include "render/words.hpp"
#include "samples.hpp"
#include "support/text.hpp"

using namespace gpuprobe;

namespace {

std::string tick_labels(const page::Scale& scale) {
  std::vector<std::string> labels;
  for (const page::Scale::Tick& tick : scale.ticks()) labels.push_back(tick.label);
  return text::join(labels, "|");
}

void check_order(const std::string& text, std::initializer_list<const char*> parts) {
  std::size_t at = 0;
  for (const char* part : parts) {
    INFO(part);
    at = text.find(part, at);
    REQUIRE(at != std::string::npos);
  }
}

}  // namespace

TEST_CASE("numbers have sensible digits") {
  CHECK(text::number(32838.4) == "32838");
  CHECK(text::number(23) == "23.0");
  CHECK(text::number(99.97) == "100");
  CHECK(text::number(-0.51234) == "-0.512");
  CHECK(text::number(NAN) == "n/a");
  CHECK(text::stored_number(3213.123456) == "3213.12");
  CHECK(text::stored_number(85899345921) == "85899345921");
  CHECK(text::stored_number(1e20) == "1e+20");
  CHECK(text::size(1536) == "1.5 KiB");
  CHECK(text::size(1048575) == "1 MiB");
  CHECK(text::size_range(240 << 10, 320 << 10) == "240-320 KiB");
  CHECK(text::size_range(768 << 10, 1 << 20) == "768 KiB-1 MiB");
  CHECK(text::quantity(31.26, "x") == "31.3x");
  CHECK(text::signed_percent(-0.0001) == "+0.0%");
  CHECK(text::signed_percent(-0.05) == "-5.0%");
}

TEST_CASE("users' text is made safe") {
  CHECK(text::printable("é\x1b\xc2\x9b\xe2\x80\xa8") == R"(é\x1b\x9b\u2028)");
  for (const char* invalid : {"\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) {
    CHECK(!text::is_utf8(invalid));
    CHECK(text::is_utf8(text::valid_utf8(invalid)));
  }
  for (const std::string formula : {"=A1", "+1", "-1", "@x", " =A1"}) {
    CHECK(text::csv_field(formula) == "'" + formula);
  }
  CHECK(text::csv_field("a;=\"b\"") == R"("a;=""b""")");
  CHECK(text::prometheus_label("a\"\\\n") == R"("a\"\\\n")");
  CHECK(text::html("<a href='x'>&\"") == "&lt;a href=&#39;x&#39;&gt;&amp;&quot;");
  CHECK(text::width("é日本") == 5);
  CHECK(text::wrap("one two three abcdefghijk", "- ", 2, 10) ==
        "- one two\n  three\n  abcdefgh\n  ijk\n");
}

TEST_CASE("the table tells the whole story in words") {
  const std::string table = to_table(samples::whole());
  check_order(table, {"Example Card", "node-1", "driver 580.1", "PCIe 4 x8 (narrowed)",
                      "\nBandwidth", "DRAM read", "DRAM copy", "\nLatency", "\nCaches", "\nLaunch",
                      "\nArithmetic", "\nMemory map", "\nSkipped", "\nErrors"});
  check_has(table, {" 3000 GB/s      1.0%  93.8% of 3200 GB/s\n", " 700 cycles    1.0%  350 ns\n",
                    " 32-64 MiB             the driver says 50 MiB\n", "wgmma, burst",
                    "! unstable: sampling ended", "! from_the_future", "a_new_reason: tlb.reach",
                    "not observed on this card: l2.far_latency", "8 GiB scanned in 8 chunks, 10.0%",
                    "2400 GB/s       80.0%  ! slow", "from 1 GiB: 3", "the atomic probe failed"});
  check_has(table, {"\nSpread is half the distance", "datasheet", "'gpuprobe metrics'"});
  CHECK(!has(table, "Global latency"));
  CHECK(!has(to_table(Report()), "Spread"));

  Report one_probe = samples::whole();
  one_probe.mode = "custom";
  one_probe.metrics["dram.read"].note = "short";
  one_probe.metrics["l2.latency"].note = "a note that is too long for the label's column";
  check_has(to_table(one_probe), {"DRAM read (short)", "150 ns\n      a note that"});
  one_probe.metrics["bare.metric"].value = 7;
  check_has(to_table(one_probe), {"latency (cycles)", "1 MiB               300  ! clock moved\n",
                                  "\nOther\n  bare.metric"});
}

TEST_CASE("the table keeps to 80 columns and cannot steer a terminal") {
  Report report = samples::awkward();
  report.mode = "custom";
  report.metrics["huge"] = {{-1e300, -1e301, 0, 5, 1e-300, {}, 1e-300}, std::string(200, 'u')};
  std::istringstream lines(to_table(report));
  for (std::string line; std::getline(lines, line);) {
    INFO(line);
    CHECK(text::width(line) <= 80);
    CHECK(text::printable(line) == line);
  }
}

TEST_CASE("the device list has two lines for each card") {
  Report card{.device = {.name = "Card", .uuid = "GPU-1", .ordinal = 2, .pci_bus_id = "0:1"}};
  card.device.compute_capability = 90;
  card.device.sm_count = 8;
  card.device.memory_bytes = 1 << 30;
  card.environment.status.other_processes = 1;
  CHECK(to_device_list({card}) == "2  Card, sm_90, 8 SMs, 1 GiB, in use\n   GPU-1 at 0:1\n");
}

TEST_CASE("several results take a line each, and a format that a result lacks is refused") {
  const Prediction answer{{.name = "Card"}, TransferPrediction{.microseconds = 2.5}};
  const std::string line =
      R"({"format":"gpuprobe-prediction","version":1,"device":{"name":"Card"},)"
      R"("question":"transfer","microseconds":2.5,"doubts":[]})"
      "\n";
  CHECK(to_text(std::vector{answer, answer}, Format::json) == line + line);
  CHECK_THROWS_AS(to_text(std::vector{answer}, Format::csv), Error);
  CHECK_THROWS_AS(to_text(Comparison(), Format::prometheus), Error);
  CHECK_THROWS_AS(to_text(std::vector<CheckResult>(2), Format::html), Error);
}

TEST_CASE("CSV has a row for everything") {
  Report second = samples::whole();
  second.environment.host = "@node";
  second.metrics["negative"].value = -2;
  const std::string csv = to_csv({samples::whole(), second});
  check_has(csv, {"\nmetric,dram.read,3000,GB/s,2970,3030,9,3200,2000,,,,higher,strict,1,,node-1,",
                  ",node-1,Example Card,GPU-0123,2026-01-31T12:00:00Z,default\n",
                  "\nskipped,l2.far_latency,,,,,,,,,,,,,,not_observed,",
                  "\ncurve,latency.global,300,cycles,,,,,,1048576,bytes,clock_moved,",
                  "\nchunk,errors,3,count,,,,,,1073741824,bytes,",
                  "\nsegment,relative_speed,0.8,x,,,,,,6442450944,bytes,slow,",
                  "\nmetric,negative,-2,", ",'@node,"});
  CHECK(csv.rfind("kind,name,") == 0);
}

TEST_CASE("Prometheus gets base units, and each series once") {
  Report earlier = samples::whole();
  earlier.environment.time = "2025-01-01T00:00:00Z";
  earlier.metrics["dram.read"].value = 1;
  Report other = earlier;
  other.device.uuid = "GPU-4567";
  const std::string text = to_prometheus({samples::whole(), earlier, other});
  const auto check_series = [&](const std::string& family, const std::string& rest) {
    const std::string card = R"({uuid="GPU-0123",device="Example Card",host="node-1")";
    check_has(text, {("\ngpuprobe_" + family + card + rest + "\n").c_str()});
  };
  check_series("bandwidth_bytes_per_second", R"(,metric="dram.read"} 3000000000000)");
  check_series("time_seconds", R"(,metric="launch.stream"} 2e-06)");
  check_series("time_seconds", R"(,metric="dram.latency"} 3.5e-07)");
  check_series("operations_per_second", R"(,metric="compute.fp32"} 6e+13)");
  check_series("share_of_limit_ratio", R"(,metric="dram.read"} 0.9375)");
  check_series("flag", R"(,metric="dram.copy",flag="unstable"} 1)");
  check_series("memory_verdict", R"(,verdict="slow"} 1)");
  check_series("run_timestamp_seconds", "} 1769860800");
  check_order(text, {"GPU-4567"});
  CHECK(text.find("# TYPE gpuprobe_flag ") == text.rfind("# TYPE gpuprobe_flag "));
}

TEST_CASE("Prometheus shows a neighbour, and why the card slowed itself") {
  Report report = samples::whole();
  const std::string card = R"({uuid="GPU-0123",device="Example Card",host="node-1")";
  CHECK(has(to_prometheus(report), "\ngpuprobe_shared" + card + "} 0\n"));
  CHECK(has(to_prometheus(report), "\ngpuprobe_throttled" + card + ",reason=\"power_cap\"} 1\n"));
  report.environment.status.other_processes = 2;
  CHECK(has(to_prometheus(report), "\ngpuprobe_other_processes" + card + "} 2\n"));
  CHECK(has(to_prometheus(report), "\ngpuprobe_shared" + card + "} 1\n"));
  report.environment.status = {};
  report.metrics["launch.stream"].flags = {flag::contended};
  CHECK(!has(to_prometheus(report), "gpuprobe_other_processes"));
  CHECK(has(to_prometheus(report), "\ngpuprobe_shared" + card + "} 1\n"));
}

TEST_CASE("a tensor figure by mma.sync is a lower bound only where the peak needs more") {
  Report report = samples::whole();
  report.metrics["compute.tensor_bf16"].note = "mma.sync, burst";
  report.device.compute_capability = GENERATE(80, 89, 100, 103, 120);
  report = from_json(to_json(report));
  const bool bound = report.device.compute_capability / 10 == 10;
  CHECK(has(to_prometheus(report), R"(metric="compute.tensor_bf16",flag="lower_bound"} 1)") ==
        bound);
  CHECK(has(to_table(report), "! a lower bound") == bound);
  CHECK(has(to_html(report), "Tensor BF16 at least 800") == bound);
}

TEST_CASE("an axis names its unit unless the label has it as a word") {
  CHECK(words::axis_title("barrier.cluster", "us") == "barrier.cluster (us)");
  CHECK(words::axis_title("threads a path", "threads") == "threads a path");
}

TEST_CASE("an axis has round ticks") {
  using page::Scale;
  using page::Spacing;
  CHECK(tick_labels(Scale({30, 700}, Spacing::from_zero, false, true)) == "0|200|400|600");
  CHECK(tick_labels(Scale({3001, 3003.5}, Spacing::fitted, false, false)) ==
        "3001|3001.5|3002|3002.5|3003|3003.5");
  const Scale sizes({4096, 65536, 1 << 28}, Spacing::as_swept, true, false);
  CHECK(tick_labels(sizes) == "4 KiB|64 KiB|1 MiB|16 MiB|256 MiB");
  CHECK(sizes.position(1 << 20) == Approx(50));
  CHECK(tick_labels(Scale({0, 1, 2, 16}, Spacing::as_swept, false, false)) == "0|1|2|4|8|16");
}

TEST_CASE("the page leads with the verdict and marks the levels") {
  const Report report = samples::whole();
  check_order(
      to_html(samples::check(report)),
      {"<h1>Example Card", "<h2>fail", "dram.read is 10% too low", "class=\"tiles\"",
       "Latency staircase", "L2 32-64 MiB", "DRAM 700 cycles", "Bandwidth against footprint",
       "Memory map", "20.0% slower", "Launch knee", "Break-even 4000 cycles", "Grid barriers",
       "Divergence", "Roofline", "FP32: 60.0 TFLOP/s from 20.0 FLOP/B",
       "A curve of a later release", "Every figure", "l2.far_latency"});
  check_has(to_html(samples::comparison(report)),
            {"700 cycles at 256 MiB, Global memory (baseline)", "630 cycles at 256 MiB", "-10.0%",
             "10.0% worse than the baseline"});
  check_has(to_html(samples::fleet(report)),
            {"<h1>300 cards", "2700 GB/s: node-1 GPU-0123", "fails at 2880 GB/s"});
}

TEST_CASE("each chart is of the report's own curves, and shows no curve's name") {
  Report report = samples::whole();
  report.curves["barrier.grid_sync_block_96"] = report.curves.at("barrier.grid_sync");
  const std::string page = to_html(report);
  check_order(page, {"Grid barriers<", "Grid barriers, blocks of 96<"});
  CHECK(!has(page, "_block_96"));
  CHECK(!has(page, "new.curve"));

  Comparison comparison = samples::comparison(report);
  CHECK(has(to_html(comparison), "Launch knee"));
  comparison.report.curves.erase("launch.sweep");
  CHECK(!has(to_html(comparison), "Launch knee"));
}

TEST_CASE("the page draws each SM in its partition and GPC") {
  Report report;
  report.curves["topology.gpc_by_sm"].points = {{0, 0}, {1, 1}, {2, 0}};
  report.curves["topology.l2_partition_by_sm"].points = {{0, 0}, {1, 1}, {2, 0}, {7, 0}};
  const std::string page = to_html(report);
  check_order(page, {"L2 partition 0: 3 SMs", "GPC 0: 2 SMs", "<li>0<", "<li>2<",
                     "Only in clusters of 1 or 2: 1 SM<", "<li>7<", "L2 partition 1: 1 SM<",
                     "GPC 1: 1 SM<", "<li>1<"});
  CHECK(!has(page, "<figure"));
  report.curves.erase("topology.gpc_by_sm");
  CHECK(!has(to_html(report), "clusters"));
  CHECK(!has(to_html(samples::whole()), "Where each SM lies"));
}

TEST_CASE("no format writes a number that is not finite") {
  for (const double extreme : {0.0, -1.0, 5e-324, 1e308, double{INFINITY}, double{NAN}}) {
    Report report = samples::whole();
    report.mode = "custom";
    for (auto& entry : report.metrics) entry.second.limit = entry.second.clock_mhz = extreme;
    for (auto& entry : report.curves) entry.second.points[1] = {extreme, extreme};
    report.metrics["l2.read"].value = report.metrics["dram.latency"].value = extreme;
    report.memory_map->chunks[0].dram_read = report.memory_map->coverage = extreme;
    for (const std::string& text :
         {to_json(report), to_table(report), to_csv(report), to_prometheus(report),
          to_html(samples::comparison(report)), to_html(samples::fleet(report))}) {
      INFO(extreme);
      for (const char* word : {"nan%", "inf%", "nan,", "inf,", " nan", " inf ", " inf\n"}) {
        CHECK(!has(text, word));
      }
    }
  }
}
