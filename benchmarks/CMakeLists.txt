axfold_require(benchmark)
set(results ${PROJECT_BINARY_DIR}/results)
file(MAKE_DIRECTORY ${results})

# `bench` builds every benchmark first and then runs one at a time, so that nothing competes with a timing.
axfold_glob(sources *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  axfold_add_program(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE benchmark::benchmark_main)
  list(APPEND runs COMMAND bench_${name} --benchmark_out=${results}/${name}.json)
endforeach()
add_custom_target(bench ${runs} USES_TERMINAL VERBATIM)

axfold_add_subdirectories()
