# Finds the CUDA Toolkit, enables its language, and sets CMAKE_CUDA_ARCHITECTURES for our folders.
include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)

# The toolkit's installer does not put nvcc on PATH.
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(gpuprobe_nvcc nvcc NO_CACHE PATH_SUFFIXES bin
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
    PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda)
  if(NOT gpuprobe_nvcc)
    message(FATAL_ERROR "gpuprobe needs nvcc from CUDA Toolkit 12 or 13, and found none. "
      "Install the toolkit, or set CUDACXX to the path of its nvcc.")
  endif()
  set(CMAKE_CUDA_COMPILER ${gpuprobe_nvcc} CACHE FILEPATH "CUDA compiler" FORCE)
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT "$ENV{CUDAARCHS}" STREQUAL "")
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CUDA_ARCHITECTURES all-major CACHE STRING "CUDA architectures")
endif()
set(wanted_architectures "${CMAKE_CUDA_ARCHITECTURES}")

# CMake tries the compiler on this list, and its own reading of the words can fail.
if(wanted_architectures MATCHES "^(native|all|all-major)$")
  set(CMAKE_CUDA_ARCHITECTURES ${gpuprobe_oldest_architecture})
endif()
enable_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "gpuprobe needs nvcc from CUDA Toolkit 12 or 13, but ${CMAKE_CUDA_COMPILER} "
    "is ${CMAKE_CUDA_COMPILER_ID} ${CMAKE_CUDA_COMPILER_VERSION}. Set CUDACXX to another.")
endif()
find_package(CUDAToolkit 12 REQUIRED)

# In a parent that named none, CMake has just cached nvcc's default. That is nobody's choice, on
# this run or the next, but the parent's own kernels may need it.
if(wanted_architectures STREQUAL "")
  set(gpuprobe_unchosen_architectures "${CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "")
elseif(wanted_architectures STREQUAL "${gpuprobe_unchosen_architectures}")
  set(wanted_architectures "")
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code
  OUTPUT_VARIABLE known_architectures COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" known_architectures "${known_architectures}")

set(cards "")
if(wanted_architectures STREQUAL "native")
  # CMake looks for cards only when a build folder is new, so nvidia-smi comes first.
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 30)
  if(NOT failed AND cards MATCHES "^[0-9]")
    string(REPLACE "." "" cards "${cards}")
    string(REGEX MATCHALL "[0-9]+" cards "${cards}")
  elseif(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
    string(REGEX MATCHALL "[0-9]+" cards "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  else()
    set(cards "")
  endif()
endif()

gpuprobe_choose_architectures(CMAKE_CUDA_ARCHITECTURES
  "${wanted_architectures}" "${known_architectures}" "${cards}")
message(STATUS "gpuprobe: CUDA ${CMAKE_CUDA_COMPILER_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")

# Whatever a parent does with its own kernels, ours are whole and carry their own runtime.
set(CMAKE_CUDA_SEPARABLE_COMPILATION OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
