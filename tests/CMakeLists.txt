axfold_require(Catch2)
set(AXFOLD_TEST_ARGUMENTS "" CACHE STRING "Passed to each Catch2 program, such as ~[huge]")
option(AXFOLD_SANITIZED "Leave out the tests that gain nothing from a sanitiser" OFF)
option(AXFOLD_TEST_PORTABILITY "Add the tests that need Clang, a cross compiler, qemu, git and pkg-config" OFF)

# The test preset's -O1 compiles in little more than half the time of -O2. These folders differ from it.
set(fully_optimised ops expr) # The kernels of reduce and of expressions.
set(unoptimised algo core interop tensor) # Options, errors and adaptors, mostly on a few elements.

# Clang's static sanitiser libraries have an operator new that would win over the one in support/allocations.hpp.
if(AXFOLD_SANITIZED AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -rtlib=compiler-rt -print-libgcc-file-name OUTPUT_VARIABLE neighbour)
  cmake_path(GET neighbour PARENT_PATH runtime_dir)
  add_link_options(-shared-libsan LINKER:-rpath,${runtime_dir})
endif()

function(axfold_configure_tests target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  if(AXFOLD_SANITIZED)
    target_compile_definitions(${target} PRIVATE AXFOLD_SANITIZED)
    axfold_skip_optimiser(${target})
  endif()
endfunction()

# axfold_add_catch_program(<name> <source>...): Catch2 supplies main() unless a source does.
function(axfold_add_catch_program name)
  axfold_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
  axfold_configure_tests(${name})
endfunction()

# A folder with a CMakeLists.txt builds itself. The sources of any other become one Catch2 program.
axfold_add_subdirectories()
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(PREPEND folders ops compose scatter) # The longest jobs start first.
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  axfold_glob(sources ${folder}/*.cpp)
  if(sources AND NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    axfold_add_catch_program(test_${folder} ${sources})
    axfold_add_run(test_${folder} test_${folder} ${AXFOLD_TEST_ARGUMENTS})
    if(folder IN_LIST unoptimised)
      axfold_skip_optimiser(test_${folder})
    elseif(folder IN_LIST fully_optimised AND NOT AXFOLD_SANITIZED)
      target_compile_options(test_${folder} PRIVATE -O2)
    endif()
  endif()
endforeach()
