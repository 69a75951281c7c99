# The tests are compiled once, and linked to threads and to MPI.
add_library(comm_tests OBJECT ranks.cpp values.cpp batch.cpp across.cpp groups.cpp faults.cpp traffic.cpp)
target_link_libraries(comm_tests PRIVATE axfold_dev Catch2::Catch2)
axfold_configure_tests(comm_tests)

axfold_add_catch_program(test_comm on_threads.cpp)
target_link_libraries(test_comm PRIVATE comm_tests)
axfold_add_run(test_comm test_comm ${AXFOLD_TEST_ARGUMENTS})

if(MPI_FOUND AND NOT AXFOLD_SANITIZED) # MPI itself is not built with the sanitisers.
  axfold_add_catch_program(test_comm_mpi on_mpi.cpp)
  target_link_libraries(test_comm_mpi PRIVATE comm_tests)
  axfold_add_run(test_comm_mpi ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 9 $<TARGET_FILE:test_comm_mpi>
                 ${AXFOLD_TEST_ARGUMENTS})
endif()
