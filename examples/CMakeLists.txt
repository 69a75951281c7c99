if(AXFOLD_BUILD_DEMO)
  axfold_add_program(axfold_demo demo.cpp)
  add_custom_target(demo axfold_demo USES_TERMINAL)
endif()

if(BUILD_TESTING)
  axfold_glob(sources *.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    axfold_add_program(example_${name} ${source})
    if(name STREQUAL "demo") # Its tensors are large.
      target_compile_options(example_${name} PRIVATE -O1 -UNDEBUG)
    else()
      axfold_skip_optimiser(example_${name})
    endif()
    axfold_add_run(example_${name} example_${name})
  endforeach()

  if(MPI_FOUND AND TARGET example_gradient_averaging)
    axfold_add_run(example_gradient_averaging_mpi ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3
                   $<TARGET_FILE:example_gradient_averaging> --mpi)
  endif()
  axfold_add_subdirectories()
endif()
