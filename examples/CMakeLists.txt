foreach(name IN ITEMS
    launch_breakeven grid_barrier divergence vram_bandwidth shared_latency global_latency)
  add_executable(example_${name} ${name}.cpp)
  gpuprobe_configure(example_${name})
  # C++17 and the shared library, as a user would build them.
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name} CXX_STANDARD 17)
  target_link_libraries(example_${name} PRIVATE gpuprobe::gpuprobe)
endforeach()
