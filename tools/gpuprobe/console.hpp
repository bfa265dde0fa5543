// Standard output, standard error and the exit status.
#pragma once

#include <gpuprobe/error.hpp>
#include <gpuprobe/session.hpp>
#include <gpuprobe/verdict.hpp>
#include <string>

#include "command.hpp"

namespace gpuprobe::cli {

// Writes to standard output. Throws Error(io) if any of the text did not get there.
void print(const std::string& text);

// Writes one line to standard error, safe for a terminal.
void complain(const std::string& message);

Status status_of(ErrorCode code);
Status status_of(Verdict verdict);

// Of two cards' statuses, the one to exit with.
Status graver(Status a, Status b);

// One line on standard error that is rewritten in place, if that is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(std::string prefix);
  ~ProgressLine();  // erases the line
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const Progress& progress);

 private:
  bool terminal_;
  std::string prefix_;
  std::string shown_;
};

}  // namespace gpuprobe::cli
