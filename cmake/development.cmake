# What the tests, the examples and the benchmarks share. A consumer's build never reads this file.
enable_testing()
set(CMAKE_CXX_STANDARD 20 CACHE STRING "The C++ standard of the project's own programs")
set(CMAKE_CXX_EXTENSIONS OFF)
set(AXFOLD_ONLY "" CACHE STRING "Build only the sources and pages whose path in the repository matches this regex")
set(axfold_warnings -Wall -Wextra -Wconversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # These come from the optimiser, so their false alarms come and go with the CPU. The sanitisers cover the real ones.
  set(guesses array-bounds maybe-uninitialized restrict stringop-overflow stringop-overread)
  list(TRANSFORM guesses PREPEND -Wno-error= OUTPUT_VARIABLE leniency)
  # Collecting its garbage less often saves g++ nearly a tenth of its time.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=1000000>)
else()
  # As under g++, -Wconversion leaves signs alone. The portability tests hold the headers to Clang's stricter form.
  set(leniency -Wno-sign-conversion)
endif()

# Linking to axfold_dev gives a program axfold, its neighbours and the warnings.
add_library(axfold_dev INTERFACE)
axfold_require(Eigen3)
target_link_libraries(axfold_dev INTERFACE axfold_fetched_headers axfold::eigen)
target_compile_options(axfold_dev INTERFACE ${axfold_warnings} ${leniency})
# Eigen 5's own AVX-512 matrix product takes Clang minutes and 8 GB under the sanitisers.
target_compile_definitions(axfold_dev INTERFACE EIGEN_USE_AVX512_GEMM_KERNELS=0)

if(BUILD_TESTING OR AXFOLD_BUILD_BENCHMARKS)
  axfold_require(dlpack)
  axfold_require(mdspan)
  find_package(OpenMP QUIET COMPONENTS CXX)
  find_package(dnnl QUIET CONFIG)
  target_link_libraries(axfold_dev INTERFACE dlpack::dlpack std::mdspan)
  if(OpenMP_FOUND) # By its flag: CMake's target names the compiler's libgomp, which a conda-forge prefix hides.
    target_compile_options(axfold_dev INTERFACE SHELL:${OpenMP_CXX_FLAGS})
    target_link_options(axfold_dev INTERFACE SHELL:${OpenMP_CXX_FLAGS})
  endif()
  if(MPI_FOUND)
    target_link_libraries(axfold_dev INTERFACE axfold::mpi)
    target_compile_definitions(axfold_dev INTERFACE AXFOLD_HAVE_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  endif()
  if(dnnl_FOUND)
    target_link_libraries(axfold_dev INTERFACE DNNL::dnnl)
    target_compile_definitions(axfold_dev INTERFACE AXFOLD_HAVE_ONEDNN)
  endif()
  # conda-forge's shared libraries need their own, newer libstdc++, which the run path finds but the linker does not.
  target_link_options(axfold_dev INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--allow-shlib-undefined>)
endif()

if(AXFOLD_BUILD_CUDA)
  find_package(CUDAToolkit 13 REQUIRED)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to compile for")
  enable_language(CUDA)
  # axfold_dev for files that nvcc compiles.
  add_library(axfold_cuda_dev INTERFACE)
  target_link_libraries(axfold_cuda_dev INTERFACE axfold_fetched_headers axfold::cuda axfold::eigen)
  list(JOIN axfold_warnings , host_warnings)
  target_compile_options(axfold_cuda_dev INTERFACE -Xcompiler=${host_warnings})
endif()

# Open MPI's settings for several ranks on one machine, over shared memory. PRTE is the launcher of its version 5.
set(axfold_mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_ess_singleton_isolated=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# axfold_glob(<variable> <pattern>...): the matching files that AXFOLD_ONLY lets through.
function(axfold_glob variable)
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(FILTER paths INCLUDE REGEX "${AXFOLD_ONLY}")
  list(TRANSFORM paths PREPEND ${PROJECT_SOURCE_DIR}/)
  set(${variable} ${paths} PARENT_SCOPE)
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(axfold_add_subdirectories)
  axfold_glob(lists */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# axfold_skip_optimiser(<target>): about halves its compile time. All such targets share a precompiled header.
function(axfold_skip_optimiser target)
  target_compile_options(${target} PRIVATE -O0 -UNDEBUG)
  target_precompile_headers(${target} REUSE_FROM axfold_precompiled)
endfunction()
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(axfold_precompiled OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(axfold_precompiled PRIVATE axfold_dev)
target_compile_options(axfold_precompiled PRIVATE -O0 -UNDEBUG)
target_precompile_headers(axfold_precompiled PRIVATE ${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp)

# The kernels of run-time plans take most of a minute to compile, so all programs share one copy, for one CPU.
add_library(axfold_plan_kernels STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/plan_kernels.cpp)
target_link_libraries(axfold_plan_kernels PRIVATE axfold_dev)
set_target_properties(axfold_plan_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(axfold_plan_kernels INTERFACE AXFOLD_EXTERN_PLANS)

# axfold_add_program(<name> <source>...): it gets those kernels if a source makes a plan.
function(axfold_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE axfold_dev)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} makes_a_plan REGEX "plan_(reduce|scatter|scatter_value|softmax)\\(" LIMIT_COUNT 1)
    if(makes_a_plan)
      target_link_libraries(${name} PRIVATE axfold_plan_kernels)
    endif()
  endforeach()
endfunction()

# axfold_add_run(<name> <command>...): a test that passes if the command exits with 0.
function(axfold_add_run name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${axfold_mpi_environment}" TIMEOUT 600)
endfunction()

# For scripts that call the compiler themselves: `c++ @<this file>` finds every header that axfold_dev does.
set(axfold_include_flags ${PROJECT_BINARY_DIR}/include_flags.txt)
set(folders "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:axfold_dev,INTERFACE_INCLUDE_DIRECTORIES>>")
set(folders "$<FILTER:${folders},EXCLUDE,^(/usr/include|${PROJECT_SOURCE_DIR}/include)$>")
file(GENERATE OUTPUT ${axfold_include_flags}
     CONTENT "-I \"${PROJECT_SOURCE_DIR}/include\"\n-isystem \"$<JOIN:${folders},\"\n-isystem \">\"\n")
