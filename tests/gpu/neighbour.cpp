// A second process on the card: `neighbour memory|arithmetic`. It prints a line once it is at
// work, and ends when its standard input does.
#include <iostream>
#include <string>

#include "gpu/application.hpp"

int main(int argc, char** argv) {
  using gpuprobe::test::Load;
  const bool memory = argc > 1 && std::string(argv[1]) == "memory";
  const gpuprobe::test::Workload workload(memory ? Load::memory : Load::arithmetic);
  std::cout << "working" << std::endl;
  std::cin.get();
}
