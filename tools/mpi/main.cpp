// gpuprobe-mpi: each rank checks its local card, and rank 0 gives the fleet's verdict.
//
// A rank does its CUDA work in a child process. So it holds no context while another rank measures,
// and a crash or a hung driver costs one report, not the job.
#include <algorithm>
#include <cstdlib>
#include <gpuprobe/report_io.hpp>
#include <memory>

#include "child.hpp"
#include "console.hpp"
#include "fleet_output.hpp"
#include "input.hpp"
#include "subcommands.hpp"
#include "support/file.hpp"
#include "support/values.hpp"
#include "world.hpp"

namespace gpuprobe::cli {
namespace {

// Each task would judge its card alone and write over the others' files. One of them says so.
Status refuse_separate_worlds() {
  const char* const task = std::getenv("SLURM_PROCID");
  if (task != nullptr && std::string(task) != "0") return Status::done;
  refuse(
      "srun started each task as an MPI world of its own, so no fleet can be judged; use 'srun "
      "--mpi=pmix' ('srun --mpi=list' shows what there is), or mpirun in the allocation");
}

class Job {
 public:
  Options options() {
    const Options own = {
        {"--max-memory", "SIZE", "The most device memory to use on each card, such as 8GiB",
         store(memory_limit_, parse_size)},
        {"--timeout", "TIME", "Give up on a card after this long (2min)",
         store(timeout_, parse_timeout)},
        {"--reports", "FILE", "Also save every rank's report, one a line",
         store(reports_path_, parse_path)},
        fleet_baseline_option(baseline_path_),
        tolerance_option(tolerances_)};
    return join({own, output_.options()});
  }

  // Only rank 0 has a status: a launcher may end the job when any rank fails.
  [[nodiscard]] Status run() {
    const World world;
    if (world.is_one_of_many()) return refuse_separate_worlds();
    const bool root = world.rank() == 0;
    if (!World::broadcast(root && prepare_files())) return root ? Status::bad_input : Status::done;
    const std::string answer = measure(world);
    if (root) return judge(world, answer);
    World::send_to_root(answer);
    return Status::done;
  }

 private:
  [[nodiscard]] bool prepare_files() {
    try {
      output_.require_writable({baseline_path_}, reports_path_.value_or(""));
      baselines_ = read_baselines(baseline_path_);
      return true;
    } catch (const Error& error) {
      complain(error.what());
      return false;
    }
  }

  // The check of this rank's card as JSON, or a sentence that says why there is none.
  [[nodiscard]] std::string measure(const World& world) const {
    std::string answer;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const Error& error) {
        answer = world.name() + ": " + error.what();
      }
    };
    DeviceInfo card;
    attempt([&] {
      const auto cards = parse_reports(run_self({"devices", "--format", "json"}, timeout_));
      card = cards[world.local_rank() % cards.size()].device;
    });

    const std::vector<std::string> uuids = world.share_on_node(card.uuid);
    const auto turn_of = [&](std::size_t rank) {
      return std::count(uuids.begin(), uuids.begin() + static_cast<long>(rank), uuids[rank]);
    };
    long last_turn = 0;
    for (std::size_t rank = 0; rank < uuids.size(); ++rank) {
      if (!uuids[rank].empty()) last_turn = std::max(last_turn, turn_of(rank));
    }
    std::vector<std::string> check = {"check", "--format", "json", "--device",
                                      std::to_string(card.ordinal)};
    if (memory_limit_) check.push_back("--max-memory=" + std::to_string(*memory_limit_));
    for (long turn = 0; turn <= last_turn; ++turn) {
      if (answer.empty() && turn == turn_of(world.local_rank())) {
        attempt([&] { answer = run_self(check, timeout_); });
      }
      world.wait_for_node();
    }
    return answer;
  }

  [[nodiscard]] Status judge(const World& world, const std::string& own_answer) const {
    Fleet fleet(tolerances_, baselines_);
    std::string saved;
    for (int rank = 0; rank < world.size(); ++rank) {
      const std::string answer = rank == 0 ? own_answer : World::receive(rank);
      const std::string source = "rank " + std::to_string(rank);
      try {
        if (!answer.starts_with('{')) throw Error(ErrorCode::no_device, answer);
        const Report report = parse_reports(answer, source).front();
        fleet.add(report, source);
        if (reports_path_) saved += to_json(report, JsonLayout::one_line);
      } catch (const Error& error) {
        complain(error.what());
        fleet.add_failure(error.what());
      }
    }
    const FleetResult result = fleet.judge();
    if (reports_path_ && !saved.empty()) file::replace(*reports_path_, saved);
    if (saved.size() > file::max_bytes) {
      complain(
          "the saved reports pass 64 MiB; give 'gpuprobe fleet' parts of them (split -l 1000)");
    }
    output_.write(result);
    return result.groups.empty() ? Status::no_gpu : status_of(result.verdict);
  }

  FleetOutput output_;
  Tolerances tolerances_;
  std::string baseline_path_;
  Baselines baselines_;  // on rank 0 alone
  std::optional<std::size_t> memory_limit_;
  std::optional<std::string> reports_path_;
  std::chrono::milliseconds timeout_ = std::chrono::minutes(2);
};

Command program() {
  const auto job = std::make_shared<Job>();
  return {.name = "gpuprobe-mpi",
          .summary =
              "Checks one card for each MPI rank, and gives the fleet's verdict.\n"
              "The commands below are the steps that a rank takes",
          .examples =
              "  mpirun --map-by ppr:8:node gpuprobe-mpi --reports cluster.json\n"
              "  srun --mpi=pmix --ntasks-per-node 8 gpuprobe-mpi -o fleet.html\n"
              "\n"
              "Exit status: 0 pass, 1 fail, 2 bad usage, 3 no rank has a usable GPU,\n"
              "4 inconclusive, as when some rank has none.\n",
          .options = job->options(),
          .run = [job] { return job->run(); },
          .subcommands = {devices_command(), check_command()}};
}

}  // namespace
}  // namespace gpuprobe::cli

int main(int argc, char** argv) {
  return gpuprobe::cli::run_program(gpuprobe::cli::program, argc, argv);
}
