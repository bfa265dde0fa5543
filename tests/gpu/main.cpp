// The GPU tests' entry point. Without a card they report themselves skipped.
#include <gpuprobe/device.hpp>
#include <gpuprobe/error.hpp>
#include <iostream>

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    static_cast<void>(gpuprobe::list_devices());
  } catch (const gpuprobe::Error& error) {
    std::cout << "skipped: " << error.what() << '\n';
    return skipped;
  }
  return Catch::Session().run(argc, argv);
}
