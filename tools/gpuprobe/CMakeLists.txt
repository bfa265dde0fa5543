add_library(gpuprobe_commands OBJECT
  burn.cpp check.cpp compare.cpp devices.cpp fleet.cpp metrics.cpp predict.cpp run.cpp show.cpp trend.cpp
  cards.cpp checks.cpp child.cpp console.cpp files.cpp fleet_output.cpp hosts.cpp input.cpp output.cpp
  kernel_work.cpp parser.cpp report_files.cpp start_line.cpp)
gpuprobe_configure(gpuprobe_commands)
target_include_directories(gpuprobe_commands PUBLIC
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpuprobe_commands PRIVATE CLI11::CLI11)

gpuprobe_program(gpuprobe_cli gpuprobe main.cpp)
