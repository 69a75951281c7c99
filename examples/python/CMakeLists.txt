# NumPy exports DLPack's versioned struct from 2.1 on.
find_program(AXFOLD_PYTHON python3 DOC "A Python with NumPy 2.1 or later, for examples/python")
execute_process(COMMAND ${AXFOLD_PYTHON} -c "import numpy; numpy.zeros(1).__dlpack__(max_version=(1, 0))"
                RESULT_VARIABLE lacks_numpy OUTPUT_QUIET ERROR_QUIET)
if(lacks_numpy)
  message(STATUS "Skipping examples/python: AXFOLD_PYTHON (${AXFOLD_PYTHON}) has no NumPy 2.1 or later")
  return()
endif()
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize") # A sanitiser must be the first library that a program loads.
  return()
endif()

add_library(example_python MODULE binding.cpp)
target_link_libraries(example_python PRIVATE axfold_dev axfold_plan_kernels)
axfold_add_run(example_python ${AXFOLD_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/numpy_plans.py $<TARGET_FILE:example_python>)
