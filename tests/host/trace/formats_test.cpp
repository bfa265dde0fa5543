// A trace in each format, and against another.
#include <gpuprobe/formats.hpp>
#include <gpuprobe/verdict.hpp>
#include <sstream>

#include "host/trace/replay.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

bool says(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

Report rank_with(int rank, double own, double collectives) {
  TraceResult trace{.wall_microseconds = 1000, .rank = rank};
  trace.rows = {{.name = "mine", .figures = {{"microseconds", own}}},
                {.name = "ncclDevKernel", .figures = {{"microseconds", collectives}}}};
  Report report;
  add_result(report, trace);
  return report;
}

}  // namespace

TEST_CASE("a trace reads back whole, and its table fits a screen") {
  const Report report = replay(recorded("prefill-eager"));
  const std::string json = to_json(report);
  CHECK(to_json(from_json(json)) == json);
  std::istringstream table(to_text(std::vector{report}, Format::table));
  int lines = 0;
  for (std::string line; std::getline(table, line); ++lines) CHECK(text::width(line) <= 80);
  CHECK(lines <= 40);
  CHECK(to_text(std::vector{report}, Format::csv)
            .starts_with("name,operator,source,calls,microseconds,bytes_read,bytes_written,"
                         "operations,attainable_microseconds,recoverable_microseconds,bound,"
                         "dram_bytes_read,dram_bytes_written,tensor_share,"));
  check_error(ErrorCode::invalid_argument, "a trace has the formats",
              [&] { return to_text(std::vector{report}, Format::prometheus); });

  Report broken = report;
  broken.trace->rows.resize(1);
  check_error(ErrorCode::invalid_report, "timeline", [&] { return from_json(to_json(broken)); });
}

TEST_CASE("the page has a row's counters, and so has the table where its gain is unknown") {
  const std::vector reports = {replay(recorded("low_occupancy-undeclared"))};
  for (const Format format : {Format::table, Format::html})
    CHECK(says(to_text(reports, format), " GB/s, tensor cores "));
}

TEST_CASE("names stay text in every format") {
  tracing::Capture capture = recorded("few_blocks");
  for (tracing::Range& range : capture.recording.ranges)
    range.name = range.source = "=<script>\"\x1b[2J\n\xff";
  for (tracing::Launch& launch : capture.recording.launches) launch.name = "@</title>\x1b";
  const std::vector reports = {replay(capture)};
  for (const Format format : {Format::table, Format::json, Format::html, Format::chrome}) {
    const std::string text = to_text(reports, format);
    CHECK(text::is_utf8(text));
    CHECK_FALSE(says(text, "\x1b"));
  }
  CHECK_FALSE(says(to_text(reports, Format::html), "<script"));
  CHECK(says(to_text(reports, Format::csv), "\"'=<script>\"\""));
}

TEST_CASE("comparing two traces names the kernels that changed") {
  const Report before = replay(recorded("prefill-eager"));
  CHECK(compare(before, before).verdict == Verdict::pass);
  CHECK(compare(before, before).findings.empty());

  Report after = before;
  for (KernelResult& row : after.trace->rows) {
    if (word_in(row, "operator") != "aten.silu") continue;
    row.figures["microseconds"] = microseconds_in(row) + 1000;
    after.trace->wall_microseconds += 1000;
  }
  const Comparison worse = compare(before, after);
  CHECK(worse.verdict == Verdict::fail);
  REQUIRE(worse.findings.size() == 2);
  CHECK(worse.findings[1].message.starts_with("aten.silu"));
  CHECK(says(to_text(worse, Format::table), "aten.silu"));
  CHECK(says(to_text(worse, Format::html), "aten.silu"));
  CHECK(compare(after, before).verdict == Verdict::pass);

  after.trace->flags = {flag::contended};
  CHECK(compare(before, after).verdict == Verdict::inconclusive);
}

TEST_CASE("ranks read together name the one that the others wait for") {
  const auto table = [](const std::vector<Report>& ranks) { return to_text(ranks, Format::table); };
  CHECK(says(table({rank_with(0, 500, 400), rank_with(1, 500, 50), rank_with(2, 500, 410)}),
             "The others wait for rank 1"));
  CHECK(says(table({rank_with(0, 900, 0), rank_with(1, 500, 0)}), "The others wait for rank 0"));
  CHECK(says(table({rank_with(0, 500, 400), rank_with(1, 510, 390)}), "No rank stands out"));
}
