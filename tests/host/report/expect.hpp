// Checks that the format tests share.
#pragma once

#include <gpuprobe/error.hpp>
#include <string>

#include "support/catch.hpp"

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline void check_has(const std::string& text, std::initializer_list<const char*> parts) {
  for (const char* part : parts) {
    INFO("wanted: " << part << "\nin: " << text.substr(0, 4000));
    CHECK(has(text, part));
  }
}

// The message of the Error that `call` throws, or "no error".
template <class Call>
std::string error_of(gpuprobe::ErrorCode code, Call call) {
  try {
    call();
  } catch (const gpuprobe::Error& error) {
    CHECK(error.code() == code);
    return error.what();
  }
  return "no error";
}
