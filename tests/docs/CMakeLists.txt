list(JOIN CUDAToolkit_INCLUDE_DIRS ":" cuda_includes)
add_test(NAME docs.snippets COMMAND sh -c [[command -v python3 || exit 77; exec python3 "$0"]]
  ${CMAKE_CURRENT_SOURCE_DIR}/snippets.py)
set_tests_properties(docs.snippets PROPERTIES LABELS docs SKIP_RETURN_CODE 77 ENVIRONMENT
  "CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER};CUDA_INCLUDE_DIRS=${cuda_includes}")
