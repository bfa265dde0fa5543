#include <gpuprobe/cost_model.hpp>
#include <gpuprobe/saved_profile.hpp>
#include <memory>

#include "cards.hpp"
#include "console.hpp"
#include "input.hpp"
#include "kernel_work.hpp"
#include "output.hpp"
#include "subcommands.hpp"
#include "support/encoding.hpp"
#include "support/format_mark.hpp"
#include "support/values.hpp"

namespace gpuprobe::cli {
namespace {

bool has_time(const Prediction& prediction) {
  const auto timed = [](const auto& answer) {
    return answer.microseconds != decltype(answer.microseconds){};
  };
  return std::visit(timed, prediction.answer);
}

// The library would refuse it too, but only once a card has been opened.
void require_cache(const std::string& path) {
  const std::string bytes = has_content(path) ? read_text(path) : "";
  if (!could_be_report(recode_to_utf8(bytes, path).value_or(bytes))) {
    refuse("cannot keep a profile in " + path + ": it holds something else; name another file");
  }
}

// What the questions share: where the figures come from, and where the answer goes.
struct Predict {
  Cards cards;
  Output output = Output({Format::table, Format::json}).without_reports();
  std::optional<std::string> saved;
  std::optional<std::string> cache;

  Options options() {
    const Options own = {
        {"-r,--report", "FILE", "Take the figures from the saved reports in this file, with no GPU",
         store(saved, parse_path)},
        {"--cache", "FILE",
         "Take them from this file if it holds for the card, else measure and save them there",
         store(cache, parse_path)}};
    return join({own, cards.options(), output.options()});
  }

  Status run(const std::function<Prediction(const CostModel&)>& ask) const {
    if (saved && cache) refuse("--report and --cache cannot be combined");
    ask(CostModel{});  // refuses a wrong question before any slow work
    output.require_writable({saved.value_or(""), cache.value_or("")});
    if (cache) require_cache(*cache);
    std::vector<Report> reports;
    Status status = Status::done;
    if (saved) {
      reports = read_reports(*saved);
    } else {
      const std::vector<DeviceInfo> chosen = cards.chosen();
      if (cache && chosen.size() > 1) refuse("--cache keeps the figures of one card");
      status = cards.for_each(chosen, [&](const DeviceInfo&, const SessionOptions& where) {
        Session session(where);
        reports.push_back(cache ? load_or_profile(session, *cache) : profile(session));
        for (const std::string& error : reports.back().errors) complain(error);
      });
    }

    std::vector<Prediction> predictions;
    for (const Report& report : reports) {
      predictions.push_back(ask(CostModel(report)));
      if (!has_time(predictions.back())) status = graver(status, Status::inconclusive);
    }
    if (predictions.empty()) return status;
    const Render result = render(predictions, cards.layout());
    interrupted() ? output.write_partial(result) : output.write(result);
    return status;
  }
};

Command question(Command command, const std::function<Prediction(const CostModel&)>& ask) {
  const auto predict = std::make_shared<Predict>();
  command.options = join({command.options, predict->options()});
  command.run = [predict, ask] { return predict->run(ask); };
  return command;
}

Option timing_option(Timing& timing) {
  return {"--timing", "WHICH",
          "One of many calls in a 'stream' or a 'graph', or one call and its 'wait' (stream)",
          store(timing, one_of<Timing>({{"stream", Timing::stream},
                                        {"graph", Timing::graph},
                                        {"wait", Timing::wait}}))};
}

Command kernel_question() {
  const auto work = std::make_shared<KernelWork>();
  return question(
      {.name = "kernel",
       .summary = "How long a kernel takes, what bounds it, and its floor",
       .examples = "  gpuprobe predict kernel --read 2G --write 1G --report card.json\n"
                   "  gpuprobe predict kernel --read 256M --operations 1.1T --type tensor_bf16\n"
                   "  gpuprobe predict kernel --read 64M --write 64M --gather 64M --span 4G\n",
       .options = join({kernel_options(*work), {timing_option(work->timing)}})},
      [work](const CostModel& model) {
        return Prediction{model.device, model.predict_kernel(*work), work->timing};
      });
}

Command sequence_question() {
  const auto calls = std::make_shared<std::vector<KernelWork>>();
  const auto timing = std::make_shared<Timing>(Timing::stream);
  return question(
      {.name = "sequence",
       .summary = "How long several kernels take, one after another",
       .examples = "  gpuprobe predict sequence write=4K read=64M,write=64M,cold --timing wait\n",
       .options = {{"CALL", "",
                    "The options of 'predict kernel', without dashes and joined by commas",
                    [calls](const std::string& text) { calls->push_back(parse_call(text)); },
                    Occurs::at_least_once},
                   timing_option(*timing)}},
      [calls, timing](const CostModel& model) {
        return Prediction{model.device, model.predict_sequence(*calls, *timing), *timing};
      });
}

Command transfer_question() {
  const auto transfer = std::make_shared<Transfer>();
  const auto direction = one_of<Direction>(
      {{"to_device", Direction::to_device}, {"from_device", Direction::from_device}});
  return question(
      {.name = "transfer",
       .summary = "How long a copy over the host link takes",
       .examples = "  gpuprobe predict transfer 64MiB --direction from_device --report card.json\n",
       .options = {{"SIZE", "", "The bytes to copy", store(transfer->bytes, parse_bytes),
                    Occurs::once},
                   {"--direction", "WAY", "to_device or from_device (to_device)",
                    store(transfer->direction, direction)},
                   {"--pageable", "", "The host's memory is not pinned",
                    set(transfer->pinned, false)}}},
      [transfer](const CostModel& model) {
        return Prediction{model.device, model.predict_transfer(*transfer)};
      });
}

Command steps_question() {
  const auto steps = std::make_shared<Steps>();
  return question(
      {.name = "steps",
       .summary = "The fastest way to run dependent steps",
       .examples = "  gpuprobe predict steps 1000 --length 2us --blocks 264 --report card.json\n",
       .options = {{"COUNT", "", "How many steps", store(steps->count, parse_count), Occurs::once},
                   {"--length", "TIME", "The length of one step, such as 500ns or 2us",
                    store(steps->step_microseconds, parse_time_with_unit), Occurs::once},
                   {"--blocks", "N", "The grid", store(steps->blocks, parse_count), Occurs::once},
                   {"--threads", "N", "Threads in a block (128)",
                    store(steps->threads, parse_count)},
                   {"--host-time", "TIME", "The caller's time for one launch (that of a bare one)",
                    store(steps->host_microseconds, parse_time_with_unit)}}},
      [steps](const CostModel& model) {
        return Prediction{model.device, model.predict_steps(*steps)};
      });
}

}  // namespace

Command predict_command() {
  return {.name = "predict",
          .summary = "Predict a time from a card's figures",
          .examples =
              "  gpuprobe predict kernel --read 2G --write 1G --report card.json\n"
              "  gpuprobe predict transfer 64MiB --cache card.json\n"
              "  gpuprobe predict steps 1000 --length 2us --blocks 264 --format json\n"
              "\n"
              "Exit status: 0 answered, 4 a figure that the answer needs is missing.\n",
          .subcommands = {kernel_question(), transfer_question(), steps_question(),
                          sequence_question()}};
}

}  // namespace gpuprobe::cli
