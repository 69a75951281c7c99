if(NOT MPI_FOUND)
  return()
endif()

# The threads of one process need two cores, so Open MPI must not bind it to one.
axfold_add_program(bench_collectives collectives.cpp)
set(run ${CMAKE_COMMAND} -E env ${axfold_mpi_environment} OMPI_MCA_hwloc_base_binding_policy=none ${MPIEXEC_EXECUTABLE}
        ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:bench_collectives>)
set_property(GLOBAL APPEND PROPERTY axfold_benchmark_runs COMMAND ${run})
add_custom_target(run_bench_collectives ${run} USES_TERMINAL VERBATIM)
