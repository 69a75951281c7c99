axfold_add_benchmark(compile_time main.cpp)
set(compile "'${CMAKE_CXX_COMPILER}' -std=c++20 -O2 '@${axfold_include_flags}' -o /dev/null -c")
target_compile_definitions(bench_compile_time PRIVATE "COMPILE=\"${compile} '${CMAKE_CURRENT_SOURCE_DIR}'\"")
