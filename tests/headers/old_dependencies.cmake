# A dependency, a compiler or a CPU that is not supported ends the build with one message. Macros stand in for each.
cmake_minimum_required(VERSION 3.25)
set(ENV{LC_ALL} C)

function(expect_refusal header old_header old_content expected)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/old_for_${header})
  file(WRITE ${folder}/${old_header} "${old_content}\n")
  execute_process(COMMAND ${compiler} -std=c++20 -I ${folder} @${include_flags} ${ARGN} "-DHEADER=<axfold/${header}.hpp>"
                          -E ${CMAKE_CURRENT_LIST_DIR}/alone.cpp OUTPUT_QUIET ERROR_VARIABLE output)
  string(REGEX MATCHALL "error:" errors "${output}")
  if(NOT errors STREQUAL "error:" OR NOT output MATCHES "fatal error: '?axfold needs ${expected}")
    message(SEND_ERROR "${header}.hpp with an old ${old_header}:\n${output}")
  endif()
endfunction()

expect_refusal(axfold xsimd/config/xsimd_config.hpp "#define XSIMD_VERSION_MAJOR 13" "xsimd 14")
expect_refusal(dlpack dlpack/dlpack.h "#define DLPACK_VERSION 80" "DLPack 1.0")
expect_refusal(eigen Eigen/Core "#define EIGEN_VERSION_AT_LEAST(x, y, z) (x * 100 + y <= 303)" "Eigen 3.4")
expect_refusal(parallel unused.hpp "" "C..20" -std=c++17)
expect_refusal(parallel unused.hpp "" "GCC 12" -U__clang__ -U__GNUC__ -D__GNUC__=11)
expect_refusal(parallel unused.hpp "" "GCC or Clang" -U__clang__ -U__GNUC__)
expect_refusal(parallel unused.hpp "" "x86-64 or" -U__x86_64__ -U__AARCH64EL__)
