if(AXFOLD_SANITIZED)
  return() # Nothing here is run.
endif()

add_test(NAME header_layers COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR}/include/axfold
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

add_test(NAME header_old_dependencies
         COMMAND ${CMAKE_COMMAND} -Dcompiler=${CMAKE_CXX_COMPILER} -Dinclude_flags=${axfold_include_flags}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/old_dependencies.cmake)

# Each public header compiles alone, and brings axfold.hpp with it.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/axfold/*.hpp)
foreach(header IN LISTS headers)
  cmake_path(GET header STEM name)
  if(NOT name STREQUAL "cuda" AND (NOT name STREQUAL "mpi" OR MPI_FOUND))
    add_test(NAME header_${name}
             COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 @${axfold_include_flags} ${axfold_warnings} -Werror
                     -fsyntax-only "-DHEADER=<axfold/${name}.hpp>" ${CMAKE_CURRENT_SOURCE_DIR}/alone.cpp)
  endif()
endforeach()
