if(NOT AXFOLD_TEST_PORTABILITY)
  return()
endif()

# The consumers find xsimd where this build did, and nothing else of it.
get_target_property(xsimd_headers xsimd INTERFACE_INCLUDE_DIRECTORIES)
if(axfold_fetched_Eigen3)
  set(Eigen3_DIR ${axfold_fetched_Eigen3}/../../share/eigen3/cmake)
endif()
foreach(route every_cpu every_cpu_optimised installed archive fetch_content pkg_config include_path)
  add_test(NAME consumer_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${route} ${xsimd_headers}/..)
  set_tests_properties(consumer_${route} PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};Eigen3_DIR=${Eigen3_DIR}")
endforeach()
