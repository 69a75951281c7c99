axfold_require(benchmark)
set(results ${PROJECT_BINARY_DIR}/results)
file(MAKE_DIRECTORY ${results})

# axfold_add_benchmark(<name> <source>...): a program for `bench` to run. Its figures go to results/<name>.json.
function(axfold_add_benchmark name)
  axfold_add_program(bench_${name} ${ARGN})
  target_link_libraries(bench_${name} PRIVATE benchmark::benchmark_main)
  # Repetitions are shuffled, so that a busy spell of the machine does not fall on all those of one contender.
  set(flags --benchmark_enable_random_interleaving --benchmark_display_aggregates_only)
  set_property(GLOBAL APPEND PROPERTY axfold_benchmark_runs COMMAND bench_${name} ${flags}
                                      --benchmark_out=${results}/${name}.json)
endfunction()

axfold_glob(sources *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  axfold_add_benchmark(${name} ${source})
endforeach()
axfold_add_subdirectories()

if(TARGET bench_peers AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  axfold_add_benchmark(peers_plain_x86_64 peers.cpp)
  target_compile_options(bench_peers_plain_x86_64 PRIVATE -march=x86-64)
  target_compile_definitions(bench_peers_plain_x86_64 PRIVATE WITHOUT_ONEDNN) # It picks its instructions as it runs.
endif()

function(has_matplotlib verdict python)
  execute_process(COMMAND ${python} -c "import matplotlib" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${verdict} FALSE PARENT_SCOPE)
  endif()
endfunction()
set(prefix ${PROJECT_BINARY_DIR}/_deps/matplotlib)
find_program(AXFOLD_PYTHON python3 VALIDATOR has_matplotlib)
if(NOT AXFOLD_PYTHON AND AXFOLD_CONDA)
  axfold_conda_install(${prefix} matplotlib-base=3.10)
  find_program(AXFOLD_PYTHON python3 PATHS ${prefix}/bin NO_DEFAULT_PATH)
endif()
if(AXFOLD_PYTHON)
  set(report ${AXFOLD_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/report.py ${results})
else()
  set(report ${CMAKE_COMMAND} -E echo "The tables and the chart need Python with matplotlib.")
endif()

# Everything is built first and then runs one program at a time, so that nothing competes with a timing.
get_property(runs GLOBAL PROPERTY axfold_benchmark_runs)
add_custom_target(bench ${runs} COMMAND ${report} USES_TERMINAL VERBATIM)
