# Other compilers, standards and instruction sets, from an x86-64 machine. The settings are paired, not multiplied.
if(NOT AXFOLD_TEST_PORTABILITY)
  return()
endif()
find_program(AXFOLD_GCC NAMES g++-12 g++ REQUIRED)
find_program(AXFOLD_CLANG NAMES clang++-19 clang++ REQUIRED)
find_program(AXFOLD_GCC_ARM aarch64-linux-gnu-g++ REQUIRED)
find_program(AXFOLD_QEMU_ARM qemu-aarch64 REQUIRED)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(common @${axfold_include_flags} -I${PROJECT_SOURCE_DIR}/tests ${axfold_warnings} -Werror -pthread)

file(GLOB cases CONFIGURE_DEPENDS same_bits/*.cpp)
list(TRANSFORM cases REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
list(JOIN lines "" lines)
file(CONFIGURE OUTPUT same_bits.cpp CONTENT "${lines}#include \"${here}/same_bits_main.cpp\"\n")

# add_build(<name> <source> <runner> <compiler> <flag>...): a test that builds and runs; its output goes to <name>.txt.
function(add_build name source runner)
  add_test(NAME ${name} COMMAND sh -c "\"$@\" -o ${name} && ${runner} ./${name} > ${name}.txt" sh ${ARGN} ${common}
                                ${source})
  set_tests_properties(${name} PROPERTIES FIXTURES_SETUP ${name} COST 10)
endfunction()

file(CONFIGURE OUTPUT same_plan_bits.cpp
     CONTENT "#include \"${here}/same_bits_plans.cpp\"\n#include \"${here}/same_bits_main.cpp\"\n")

# add_same(<program> <name> <runner> <compiler> <flag>...): same_<program>.cpp must print what it does for gcc_avx2.
function(add_same program name runner)
  add_build(${program}_${name} same_${program}.cpp "${runner}" ${ARGN})
  if(NOT name STREQUAL "gcc_avx2")
    add_test(NAME same_${program}_${name} COMMAND diff ${program}_gcc_avx2.txt ${program}_${name}.txt)
    set_tests_properties(same_${program}_${name} PROPERTIES FIXTURES_REQUIRED "${program}_gcc_avx2;${program}_${name}")
  endif()
endfunction()

add_same(bits gcc_sse2 "" ${AXFOLD_GCC} -std=c++2b -O0 -march=x86-64 -fno-exceptions)
add_same(bits gcc_avx2 "" ${AXFOLD_GCC} -std=c++20 -O3 -march=x86-64-v3 -ffp-contract=fast)
add_same(bits clang_avx2 "" ${AXFOLD_CLANG} -std=c++2b -O3 -march=x86-64-v3 -ffp-contract=fast -fno-exceptions)
add_same(bits gcc_neon ${AXFOLD_QEMU_ARM} ${AXFOLD_GCC_ARM} -std=gnu++20 -O2 -static -Wno-psabi)
add_same(plan_bits gcc_avx2 "" ${AXFOLD_GCC} -std=c++20 -O0 -march=x86-64-v3 -fno-exceptions)
add_same(plan_bits gcc_neon ${AXFOLD_QEMU_ARM} ${AXFOLD_GCC_ARM} -std=c++20 -O0 -static -Wno-psabi -fno-exceptions)
file(READ /proc/cpuinfo cpu)
if(cpu MATCHES avx512vl)
  add_same(bits gcc_avx512 "" ${AXFOLD_GCC} -std=gnu++20 -O2 -march=native)
else()
  add_test(NAME avx512_compiles COMMAND ${AXFOLD_GCC} -std=c++20 -march=x86-64-v4 ${common}
                                        -S same_bits.cpp -o /dev/null)
endif()

add_build(interop_gcc ${here}/interop.cpp "" ${AXFOLD_GCC} -std=c++2b -fno-exceptions)
add_build(interop_clang ${here}/interop.cpp "" ${AXFOLD_CLANG} -std=c++2b)
add_build(asan_gcc ${here}/../consumers/project/main.cpp "" ${AXFOLD_GCC} -std=c++20 -O1 -fsanitize=address)
add_test(NAME fast_math_gcc COMMAND ${here}/fast_math.sh ${AXFOLD_GCC} -std=c++20 -march=x86-64-v3 ${common})
add_test(NAME fast_math_clang COMMAND ${here}/fast_math.sh ${AXFOLD_CLANG} -std=c++20 ${common})
add_test(NAME mixed_march COMMAND ${here}/mixed_march.sh ${AXFOLD_GCC} -std=c++20 ${common})
