// A cost model's answer, for people and for programs.
#pragma once

#include <gpuprobe/cost_model.hpp>
#include <gpuprobe/report_io.hpp>
#include <string>
#include <variant>

namespace gpuprobe::cli {

struct KernelAnswer : KernelPrediction {
  Timing timing = Timing::stream;
};

using Answer = std::variant<KernelAnswer, TransferPrediction, StepsPrediction>;

// Whether it has a time.
bool is_known(const Answer& answer);

// The report is the one that the model was made from.
std::string to_table(const Answer& answer, const Report& report);
std::string to_json(const Answer& answer, const Report& report, JsonLayout layout);

}  // namespace gpuprobe::cli
