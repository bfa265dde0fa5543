#include "cards.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <memory>

#include "console.hpp"
#include "output.hpp"
#include "support/values.hpp"

namespace gpuprobe::cli {
namespace {

std::atomic<bool> signalled;
static_assert(std::atomic<bool>::is_always_lock_free, "a signal handler sets it");

// The handler stays for a second signal, since `timeout` and job schedulers send two.
void catch_interruptions() {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

// Catches a slip without asking the driver, which may be absent.
std::string parse_device(const std::string& text) {
  const bool named = text == "all" || text.starts_with("GPU-") || text.starts_with("MIG-");
  const bool digits = !text.empty() && text.front() != '-' &&
                      text.find_first_not_of("0123456789abcdefABCDEF-") == std::string::npos;
  if (!named && !digits) {
    refuse(quoted(text) +
           " is not a card's number, its UUID or 'all'; 'gpuprobe devices' lists them");
  }
  return text;
}

std::string name_among(const std::vector<DeviceInfo>& cards, const DeviceInfo& card) {
  return cards.size() > 1 ? "card " + std::to_string(card.ordinal) + ": " : "";
}

Status unless_interrupted(Status status) {
  if (!signalled) return status;
  complain("interrupted");
  return graver(status, Status::inconclusive);
}

bool skipped_for(const Report& report, const char* why) {
  return std::ranges::any_of(report.skipped, [&](const auto& skip) { return skip.second == why; });
}

bool is_empty(const Report& report) {
  return report.metrics.empty() && report.curves.empty() &&
         (!report.memory_map || report.memory_map->chunks.empty());
}

// Says what went wrong in a run, if anything did.
Status outcome(const Report& report) {
  for (const std::string& error : report.errors) complain(error);
  if (!report.errors.empty()) return Status::no_gpu;
  if (!report.wrong_results.empty()) return Status::fail;

  const bool empty = is_empty(report);
  if (skipped_for(report, reason::out_of_memory)) {
    complain(std::string(empty ? "there is too little device memory to measure"
                               : "some figures need more device memory") +
             (report.environment.memory_limit ? "; raise --max-memory" : "; free some"));
    if (empty) return Status::no_gpu;
  }
  if (report.memory_map) {
    const MemoryVerdict verdict = report.memory_map->verdict;
    if (verdict == MemoryVerdict::inconclusive) return Status::inconclusive;
    if (verdict != MemoryVerdict::uniform) return Status::fail;
  }
  return empty || report.skipped.contains("burn") ? Status::inconclusive : Status::done;
}

}  // namespace

Options Cards::options() {
  return {{"-d,--device", "N|UUID|all", "The card (0)", store(device_, parse_device)},
          {"--max-memory", "SIZE",
           "The most device memory to use, such as 512MiB. 1G and 1GiB are 2^30 bytes, and 1GB "
           "is 10^9",
           store(session_.memory_limit, parse_size)},
          {"--time-budget", "TIME", "Stop after this long on a card, such as 500ms or 2s",
           store(session_.time_budget, parse_duration)},
          {"--seed", "N", "Seeds the random data and chains (1)",
           store(session_.seed, parse_unsigned)}};
}

std::vector<DeviceInfo> Cards::chosen() const {
  if (device_ == "all") return list_devices();
  const int ordinal = find_device(device_);
  return {list_devices().at(ordinal)};
}

Status Cards::measure_one(const DeviceInfo& card, const std::string& name, bool shows_progress,
                          const Measure& measure) const {
  try {
    ProgressLine line(name);
    SessionOptions where = session_;
    where.device = card.ordinal;
    where.cancel = &signalled;
    if (shows_progress) where.progress = [&line](const Progress& now) { line.show(now); };
    measure(card, where);
    return Status::done;
  } catch (const Error& error) {
    complain(name + error.what());
    return status_of(error.code());
  }
}

Status Cards::for_each(const std::vector<DeviceInfo>& cards, const Measure& measure) const {
  catch_interruptions();
  Status status = Status::done;
  for (const DeviceInfo& card : cards) {
    status = graver(status, measure_one(card, name_among(cards, card), true, measure));
    if (signalled) break;
  }
  return unless_interrupted(status);
}

Status Cards::together(const std::vector<DeviceInfo>& cards, const Measure& measure) const {
  catch_interruptions();
  std::vector<std::future<Status>> running;
  for (const DeviceInfo& card : cards) {
    running.push_back(std::async(std::launch::async, &Cards::measure_one, this, card,
                                 name_among(cards, card), running.empty(), measure));
  }
  Status status = Status::done;
  for (std::future<Status>& one : running) status = graver(status, one.get());
  return unless_interrupted(status);
}

bool interrupted() {
  return signalled;
}

Command reporting(Command command, const std::function<Report(Session&)>& measure) {
  const auto cards = std::make_shared<Cards>();
  const auto output = std::make_shared<Output>();
  command.options = join({command.options, cards->options(), output->options()});
  command.run = [cards, output, measure] {
    output->require_writable();
    std::vector<Report> reports;
    Status status =
        cards->for_each(cards->chosen(), [&](const DeviceInfo&, const SessionOptions& where) {
          Session session(where);
          reports.push_back(measure(session));
        });
    if (reports.empty()) return status;
    if (interrupted() || std::ranges::all_of(reports, is_empty)) {
      output->write_partial(render(reports, cards->layout()));
    } else {
      output->write(render(reports, cards->layout()));
    }
    for (const Report& report : reports) status = graver(status, outcome(report));
    return status;
  };
  return command;
}

}  // namespace gpuprobe::cli
