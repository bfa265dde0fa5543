// Catches the library's Error, so that a test can look at its code and its message.
#pragma once

#include <gpuprobe/error.hpp>
#include <string>

#include "support/catch.hpp"

namespace gpuprobe::test {

// Checks that `action` throws an Error with this code, whose message holds these words.
template <class Action>
void check_error(ErrorCode code, const std::string& words, Action action) {
  try {
    static_cast<void>(action());
    FAIL_CHECK("no error; expected one that says: " << words);
  } catch (const Error& error) {
    INFO(error.what());
    CHECK(error.code() == code);
    CHECK(std::string(error.what()).find(words) != std::string::npos);
  }
}

}  // namespace gpuprobe::test
