if(AXFOLD_BUILD_CUDA)
  add_executable(example_eigen_gpu eigen_gpu.cu)
  target_link_libraries(example_eigen_gpu PRIVATE axfold_cuda_dev)
  target_compile_options(example_eigen_gpu PRIVATE --diag-suppress=20012) # in Eigen 3.4
  add_test(NAME example_eigen_gpu COMMAND example_eigen_gpu)
  set_tests_properties(example_eigen_gpu PROPERTIES SKIP_RETURN_CODE 4)
endif()
