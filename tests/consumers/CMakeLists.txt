if(NOT AXFOLD_TEST_PORTABILITY)
  return()
endif()

# The consumers find xsimd where this build did, and nothing else of it.
cmake_path(GET xsimd_DIR PARENT_PATH xsimd_prefix)
foreach(route installed archive fetch_content pkg_config include_path)
  add_test(NAME consumer_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${route} ${xsimd_prefix}/../..)
  set_tests_properties(consumer_${route} PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};Eigen3_DIR=${Eigen3_DIR}")
endforeach()
