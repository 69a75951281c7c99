# Calls that must not compile; check.cmake describes the files. A precompiled header keeps each case quick.
axfold_glob(sources *.cpp)
if(NOT sources OR AXFOLD_SANITIZED)
  return()
endif()

set(header ${CMAKE_CURRENT_BINARY_DIR}/precompiled.hpp)
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 @${axfold_include_flags})
file(CONFIGURE OUTPUT ${header} CONTENT "#include <axfold/axfold.hpp>\n")
add_test(NAME misuse_header COMMAND ${compile} -x c++-header ${header} -o ${header}.gch)
set_tests_properties(misuse_header PROPERTIES FIXTURES_SETUP misuse)

# Each compiler words its errors in its own way, so their length is held only for the one that CI uses.
set(longest 1000)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  set(longest 25)
endif()

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_test(NAME misuse_${name} COMMAND ${CMAKE_COMMAND} "-Dcompile=${compile};-include;${header}" -Dsource=${source}
                                       -Dlongest=${longest} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(misuse_${name} PROPERTIES FIXTURES_REQUIRED misuse)
endforeach()
