axfold_require(Catch2)
set(AXFOLD_TEST_ARGUMENTS "" CACHE STRING "Passed to each Catch2 program, such as ~[huge]")
option(AXFOLD_SANITIZED "Leave out the tests that gain nothing from a sanitiser" OFF)
option(AXFOLD_TEST_PORTABILITY "Add the tests that need Clang, a cross compiler, qemu, git and pkg-config" OFF)

# axfold_add_catch_program(<name> <source>...): Catch2 supplies main() unless a source does.
function(axfold_add_catch_program name)
  axfold_add_program(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# A folder with a CMakeLists.txt builds itself. The sources of any other become one Catch2 program.
axfold_add_subdirectories()
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  axfold_glob(sources ${folder}/*.cpp)
  if(sources AND NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    axfold_add_catch_program(test_${folder} ${sources})
    axfold_add_run(test_${folder} test_${folder} ${AXFOLD_TEST_ARGUMENTS})
  endif()
endforeach()
