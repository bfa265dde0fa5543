// Timed calls as a sweep: in Markdown, in charts, for Google Benchmark, and in folders.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <gpuprobe/formats.hpp>
#include <gpuprobe/page.hpp>
#include <gpuprobe/verdict_io.hpp>
#include <random>

#include "expect.hpp"
#include "render/page/figures.hpp"
#include "report/figures.hpp"
#include "report/json_print.hpp"
#include "report/value_order.hpp"

namespace gpuprobe {
namespace {

// It moves a megabyte, for which the best code takes 8 us and nothing takes less than 5.
KernelResult swept_call(const std::string& name, double time, CallParameters parameters) {
  return {.name = name,
          .time = Measurement{time, time, time, 20},
          .floor_microseconds = 5,
          .parameters = std::move(parameters),
          .attainable_microseconds = 8,
          .share_of_attainable = 8 / time,
          .bandwidth = 1e3 / time};
}

Report swept_report(const std::vector<KernelResult>& calls) {
  Report report{.device = {.name = "Example card", .uuid = "GPU-1"}};
  for (const KernelResult& call : calls) add_result(report, call);
  return report;
}

Report two_kernels(double slowdown = 1) {
  std::vector<KernelResult> calls;
  for (const char* type : {"fp32", "bf16"}) {
    for (const char* rows : {"4096", "64", "512"}) {
      calls.push_back(swept_call("torch", 40, {{"type", type}, {"rows", rows}}));
      calls.push_back(swept_call("mine", 10 * slowdown, {{"type", type}, {"rows", rows}}));
    }
  }
  return swept_report(calls);
}

TEST_CASE("text sorts by the numbers in it") {
  const std::vector<std::string> sorted = {"-8",      "-1",      "1e-05", "0.25",  "0.5",
                                           "007",     "7",       "64",    "4096",  "1e999",
                                           "(8, 64)", "(16, 8)", "top-2", "top-10"};
  std::vector<std::string> shuffled = sorted;
  std::ranges::shuffle(shuffled, std::mt19937(1));
  std::ranges::sort(shuffled, {}, value_key);
  CHECK(shuffled == sorted);
  CHECK(metric_key("compute.fp16") < metric_key("compute.fp8"));
}

TEST_CASE("a sweep's Markdown has the outer axis first, rows by value, and speed-ups") {
  const std::string table = to_markdown({two_kernels()});
  CHECK(
      table.starts_with("| type | rows | Kernel | Time, us | GB/s | Of attainable | Speed-up |\n"
                        "|---|---|---|---:|---:|---:|---:|\n"
                        "| bf16 | 64 | torch | 40.00 | 25.00 | 20% | 1.00x |\n"
                        "| bf16 | 64 | mine | 10.00 | 100.0 | 80% | 4.00x |\n"
                        "| bf16 | 512 | torch |"));
  CHECK(to_text(std::vector{two_kernels()}, Format::markdown) == table);
}

TEST_CASE("a speed-up is by the time that counts, and never of a wrong or unrelated call") {
  KernelResult first = swept_call("first", 40, {{"n", "1"}});
  KernelResult second = swept_call("second", 10, {{"n", "1"}});
  first.wall_time = Measurement{50, 50, 50};
  second.wall_time = Measurement{200, 200, 200};
  second.clock = ClockKind::wall;
  check_has(to_markdown({swept_report({first, second})}), {"0.250x | the wall time counts |"});

  set_figure(second, "wrong", "row 7 differs");
  const Report report = swept_report({first, second});
  check_has(to_markdown({report}), {"| second | 10.00 | 200.0 |  |  |  | WRONG: row 7 differs"});
  check_has(to_svg({report}), {"wrong: second."});
  CHECK_FALSE(has(to_svg({report}), "second: "));
  CHECK_FALSE(has(to_gbench(report), "second/"));

  CHECK(compare(report, report).findings.at(0).reason == finding::wrong_result);
  const Report mended = swept_report({first, swept_call("second", 30, {{"n", "1"}})});
  CHECK(compare(report, mended).verdict == Verdict::pass);
  CHECK(compare(mended, report).verdict == Verdict::fail);

  second.figures = {{"disagrees", "by 3"}};
  check_has(to_markdown({swept_report({first, second})}), {"|  | DISAGREES: by 3"});

  const Report unrelated = swept_report({swept_call("a", 40, {}), swept_call("b", 10, {})});
  CHECK_FALSE(has(to_markdown({unrelated}), "Speed-up"));
}

TEST_CASE("a user's text stays text in Markdown and in a picture") {
  const Report report = swept_report({swept_call("<b>|_a_b_*\n", 10, {{"`n`", "[x](y)&"}})});
  check_has(to_markdown({report}), {R"(| \`n\` |)", R"(| [x]\(y)\& | \<b\>\|\_a_b\_\*\\)"});
  CHECK_FALSE(has(to_svg({report}), "<b>"));
}

TEST_CASE("a chart runs along the numbers, under the card's limit") {
  const Report baseline = two_kernels(2);
  const std::vector<page::Chart> charts = page::sweep_charts(two_kernels(), &baseline);
  REQUIRE(charts.size() == 2);
  CHECK(charts[0].title == "type=bf16");
  CHECK(charts[0].x.label == "rows");
  std::vector<std::pair<std::string, double>> heights;
  for (const page::Series& series : charts[0].series) {
    REQUIRE(series.points.size() == 3);
    CHECK(series.points[1].x == 512);
    heights.emplace_back(series.name, series.points[1].y);
  }
  CHECK(heights == decltype(heights){{"The card's limit", 200},
                                     {"Attainable", 125},
                                     {"torch", 25},
                                     {"torch", 25},
                                     {"mine", 50},
                                     {"mine", 100}});
  check_has(to_html(two_kernels()), {"type=fp32", "Attainable"});
}

TEST_CASE("a chart says why its limit is above DRAM's") {
  Report report = two_kernels();
  report.device.memory_bus_bits = 256;
  report.device.memory_clock_mhz = 2500;
  check_has(page::sweep_charts(report, nullptr).at(0).caption, {"above DRAM's 160"});
  report.device.memory_clock_mhz = 3125;
  CHECK_FALSE(has(page::sweep_charts(report, nullptr).at(0).caption, "DRAM"));
}

TEST_CASE("a chart has words along its axis, times without the work, and every kernel") {
  std::vector<KernelResult> calls;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g"}) {
    for (const char* shape : {"(16, 8)", "(8, 64)"})
      calls.emplace_back(swept_call(name, 10, {{"shape", shape}})).bandwidth.reset();
  }
  const std::vector<page::Chart> charts = page::sweep_charts(swept_report(calls), nullptr);
  REQUIRE(charts.size() == 2);
  CHECK(charts[0].x.words == std::vector<std::string>{"(8, 64)", "(16, 8)"});
  CHECK(charts[0].y.unit == "us");
  CHECK(charts[1].series.back().name == "g");
  CHECK(has(error_of(ErrorCode::invalid_argument, [] { to_svg({Report()}); }), "none to draw"));
}

TEST_CASE("a comparison lists points by value, and its Markdown leads with what got worse") {
  const Comparison comparison = compare(two_kernels(), two_kernels(1.07));
  CHECK(comparison.changes.at(0).metric == "kernel.mine[rows=64,type=bf16]");
  const std::string text = to_text(comparison, Format::markdown);
  CHECK(text.starts_with("**FAIL** on Example card: 6 worse, 6 within tolerance.\n"));
  check_has(text, {R"(| kernel.mine[rows=64,type=bf16] | 10.0 us | 10.7 us | 7.0% worse | 5% |)"});
  CHECK(text.find("rows=512") < text.find("rows=4096"));
  CHECK(text.find("<details>") < text.find("kernel.torch"));
}

TEST_CASE("Google Benchmark's JSON has what its readers need, and no call without a time") {
  KernelResult warm = swept_call("a", 10, {{"n", "1"}});
  warm.cache = Cache::warm;
  warm.time.value().flags = {flag::unstable};
  const Report report = swept_report({swept_call("a", 20, {{"n", "1"}}), warm, {.name = "b"}});
  const json::Value whole = json::Value::parse(to_text(std::vector{report}, Format::gbench));
  CHECK(whole.at("context").at("caches").is_array());
  const json::Value& runs = whole.at("benchmarks");
  REQUIRE(runs.size() == 2);
  CHECK(runs[0].at("name") == "a/n:1");
  CHECK(runs[0].at("real_time") == 20);
  CHECK(runs[0].at("time_unit") == "us");
  CHECK(runs[0].at("bandwidth") == 50);
  CHECK(runs[1].at("name") == "a/n:1/warm");
  CHECK(runs[1].at("label") == "unstable");
}

TEST_CASE("a folder is one report for each card, and a damaged file in it is an error") {
  namespace fs = std::filesystem;
  std::string folder = fs::temp_directory_path() / "gpuprobe-sweep-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  const auto load = [&] { load_folder(folder); };
  CHECK(has(error_of(ErrorCode::invalid_report, load), "holds no report"));

  fs::create_directory(folder + "/more");
  const auto save = [&](const char* file, const char* name, double time, const char* when) {
    Report report = swept_report({swept_call(name, time, {})});
    report.environment.time = when;
    save_report(report, folder + file);
    return report;
  };
  save("/1.json", "a", 10, "2026-01-02T00:00:00Z");
  save("/2.json", "a", 20, "2026-01-01T00:00:00Z");
  save("/.3.json", "hidden", 20, "2026-01-01T00:00:00Z");
  const Report last = save("/more/4.JSON", "b", 30, "2026-01-01T00:00:00Z");
  std::ofstream(folder + "/verdict.json") << to_json(compare(last, last));
  std::ofstream(folder + "/4.gbench.json") << to_gbench(last);
  std::ofstream(folder + "/README.md") << "Baselines\n";
  const std::vector<Report> cards = load_folder(folder);
  REQUIRE(cards.size() == 1);
  CHECK(cards[0].calls.size() == 2);
  CHECK(cards[0].metrics.at("kernel.a").value == 10);
  CHECK(load_baselines(folder).choose(last).calls.size() == 2);

  std::ofstream(folder + "/cut.json") << to_json(last).substr(0, 60);
  CHECK(has(error_of(ErrorCode::invalid_report, load), "cut.json"));
  fs::remove_all(folder);
}

}  // namespace
}  // namespace gpuprobe
