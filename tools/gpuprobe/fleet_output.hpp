// What `gpuprobe fleet` and gpuprobe-mpi do with a fleet's verdict.
#pragma once

#include <gpuprobe/verdict.hpp>
#include <optional>
#include <string>

#include "command.hpp"
#include "output.hpp"

namespace gpuprobe::cli {

class FleetOutput {
 public:
  // --write-baseline and the options of Output. They refer to this object.
  Options options();

  void require_writable() const;

  // A fleet without reports is written only for a monitor, which would else keep its old verdicts.
  void write(const FleetResult& fleet) const;

 private:
  Output output_;
  std::optional<std::string> baseline_;
};

}  // namespace gpuprobe::cli
