// What runs inside a program under `gpuprobe trace`. CUDA and NVTX load the shared library, since
// the environment names it, and call these two functions. A thread of ours then keeps the process's
// reports in the command's folder up to date, so that a crash loses little.
#include <fmt/chrono.h>
#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <future>
#include <gpuprobe/report_io.hpp>
#include <gpuprobe/trace.hpp>
#include <thread>

#include "model/advice.hpp"
#include "report/origin.hpp"
#include "support/file.hpp"
#include "support/launcher.hpp"
#include "trace/analyse.hpp"
#include "trace/bursts.hpp"
#include "trace/nvtx.hpp"
#include "trace/recorder.hpp"

namespace gpuprobe::tracing {
namespace {

constexpr Time one_millisecond = 1'000'000;

// To the microsecond, so that the processes of one card can be laid side by side.
std::string utc_text(Time time) {
  const std::time_t seconds = time / (1000 * one_millisecond);
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(seconds), time / 1000 % 1'000'000);
}

void end_at_exit();
void before_any_launch();

// Exit handlers run last to first, and ours must come before those of all that we start or load.
void end_first_at_exit() {
  static_cast<void>(std::atexit(end_at_exit));
}

class TracedProcess {
 public:
  TracedProcess(std::string path, Time from, bool counters)
      : path_(std::move(path)),
        from_(from),
        counters_(counters),
        tally_(from),
        recorder_(
            [this](Recording& recording) {
              bursts_.attach_to(recording);
              tally_.take(recording, window);
            },
            false, counters ? before_any_launch : nullptr) {
    sem_init(&asked_to_end_, 0, 0);
  }

  void before_launch() {
    if (now() >= from_) bursts_.before_launch();
  }

  // The thread's whole life.
  void keep_reports() noexcept {
    std::future<void> sampling;
    try {
      devices_ = list_devices();
      end_first_at_exit();
      if (counters_)
        sampling =
            std::async(std::launch::async, [&] { bursts_.run(devices_, end_first_at_exit); });
      for (Time cost = 0; !wait_for_end(std::max(50 * one_millisecond, 20 * cost));) {
        const Time began = now();
        write_reports(false);
        cost = now() - began;
      }
      bursts_.end();
      if (sampling.valid()) sampling.wait();
      write_reports(true);
    } catch (const std::exception& error) {
      bursts_.end();
      leave_error(path_, error);
    }
    ended_ = true;
  }

  // Safe in a signal handler. The process may be in no state to answer, so it waits only so long.
  void end(int milliseconds) {
    if (getpid() != process_) return;
    sem_post(&asked_to_end_);
    while (!ended_ && milliseconds-- > 0) poll(nullptr, 0, 1);
  }

  static void leave_error(const std::string& path, const std::exception& error) noexcept try {
    file::replace(path + ".error", error.what());
  } catch (const std::exception&) {  // the command has ended, and taken its folder away
  }

 private:
  bool wait_for_end(Time patience) {
    const Time until = now() + patience;
    const timespec deadline{until / (1000 * one_millisecond), until % (1000 * one_millisecond)};
    return sem_timedwait(&asked_to_end_, &deadline) == 0;
  }

  void write_reports(bool last) {
    Recording rest;
    Tally tally;
    bool changed = last;
    recorder_.read(last, [&](Recording& recording) {
      const Time latest = recording.spans.empty() ? 0 : recording.spans.back().end;
      changed = std::exchange(latest_, latest) != latest || changed;
      if (!changed) return;
      rest = recording;
      tally = tally_;
    });
    if (!changed) return;
    bursts_.attach_to(rest);
    tally.take(rest, 0);
    std::string text;
    for (const auto& [ordinal, card] : tally.cards()) {
      Report report{.device = devices_.at(ordinal), .environment = environment_};
      report.environment.time = utc_text(card.first);
      TraceResult trace = analyse(rest, card, report.device);
      trace.process = program_invocation_short_name + (" " + std::to_string(process_));
      trace.rank = launcher_rank();
      const auto counted = [](const KernelResult& row) {
        return row.figures.contains("counted_share");
      };
      if (counters_ && std::ranges::none_of(trace.rows, counted))
        trace.notes.push_back(no_counters_note(bursts_.why_none()));
      if (const Time held = bursts_.held_since(card.first) / one_millisecond; held > 0) {
        trace.notes.push_back(fmt::format(
            "Starting the counters held the first kernel for {} ms, which is in the idle time.",
            held));
      }
      if (!last) {
        flag_trace(trace, flag::cut_short,
                   "The process was killed, left through _exit() or is still running, so its last "
                   "kernels may be missing.");
      }
      // The command measures the card afterwards, where that is worth it.
      const auto unknown = [](auto&&...) { return std::nullopt; };
      model::add_attainable_times(trace, {unknown, unknown});
      trace.advice = model::advise(trace, report.device, {unknown, unknown});
      add_result(report, trace);
      text += to_json(report, JsonLayout::one_line);
    }
    if (!text.empty()) file::replace(path_ + ".json", text);
  }

  const std::string path_;
  const Time from_;
  const bool counters_;
  const pid_t process_ = getpid();
  const Environment environment_ = here_and_now();
  std::vector<DeviceInfo> devices_;
  SampleBursts bursts_;
  Tally tally_;
  Recorder recorder_;
  Time latest_ = 0;
  sem_t asked_to_end_{};
  std::atomic<bool> ended_ = false;
};

TracedProcess* traced_process = nullptr;  // never destroyed

void before_any_launch() {
  if (traced_process != nullptr) traced_process->before_launch();
}

void end_at_exit() {
  traced_process->end(20'000);
}

// It stays installed meanwhile, since a signal often comes twice: to the process and to its group.
void end_at_signal(int signal) {
  traced_process->end(3000);
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

// Only those that would end the process anyway.
void catch_fatal_signals() {
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGSEGV, SIGTERM}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = end_at_signal;
    action.sa_flags = SA_ONSTACK;
    sigaction(signal, &action, nullptr);
  }
}

void trace_this_process() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  const char* folder = std::getenv(trace_folder_variable);
  const char* from = std::getenv(trace_from_variable);
  const bool counters = std::getenv(trace_counters_variable) != nullptr;
  // NOLINTEND(concurrency-mt-unsafe)
  if (folder == nullptr || traced_process != nullptr) return;
  const std::string path = folder + ("/" + std::to_string(now()) + "-" + std::to_string(getpid()));
  try {
    traced_process =
        new TracedProcess(path, from != nullptr ? std::strtoll(from, nullptr, 10) : 0, counters);
    // The program's signals must not come to our thread.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([] { traced_process->keep_reports(); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    end_first_at_exit();
    catch_fatal_signals();
  } catch (const std::exception& error) {
    TracedProcess::leave_error(path, error);
  }
}

}  // namespace
}  // namespace gpuprobe::tracing

// NOLINTBEGIN(readability-identifier-naming)
extern "C" GPUPROBE_API int InitializeInjection() {
  gpuprobe::tracing::trace_this_process();
  return 1;
}

extern "C" GPUPROBE_API int InitializeInjectionNvtx2(const void* (*export_table)(std::uint32_t)) {
  return gpuprobe::tracing::receive_nvtx(export_table) ? 1 : 0;
}
// NOLINTEND(readability-identifier-naming)
