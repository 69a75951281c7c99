# `source` must compile as it stands, and must fail with each case in turn:
#
#   #ifdef AXIS_TOO_LARGE  // error: text that the compiler must print in its first error
#     the misuse
#   #else
#     its accepted twin
#   #endif
#
# All that it prints must fit in `longest` lines.
cmake_minimum_required(VERSION 3.25)
set(ENV{LC_ALL} C)

execute_process(COMMAND ${compile} -fsyntax-only ${source} COMMAND_ERROR_IS_FATAL ANY)

set(pattern "^#ifdef ([A-Z0-9_]+) +// error: (.+)$")
file(STRINGS ${source} cases REGEX "${pattern}")
if(NOT cases)
  message(FATAL_ERROR "${source} has no case")
endif()
file(READ ${source} code)
cmake_path(GET source STEM name)

foreach(case IN LISTS cases)
  string(REGEX MATCH "${pattern}" case "${case}")
  set(macro ${CMAKE_MATCH_1})
  set(expected "${CMAKE_MATCH_2}")

  # Without the other cases, whose twins would take most of the time.
  string(REPLACE "#ifdef ${macro} " "#if 1 " alone "${code}")
  string(REGEX REPLACE "#ifdef [A-Z0-9_]+ +// error:[^#]*(#else[^#]*)?#endif" "" alone "${alone}")
  file(WRITE ${name}_case.cpp "${alone}")
  execute_process(COMMAND ${compile} -fsyntax-only ${name}_case.cpp RESULT_VARIABLE failed
                  ERROR_VARIABLE output)
  string(REGEX MATCH "error: [^\n]*(\n [^\n]*)*" first_error "${output}")
  string(FIND "${first_error}" "${expected}" position)
  string(REGEX REPLACE "[^\n]" "" line_ends "${output}")
  string(LENGTH "${line_ends}" lines)
  if(NOT failed)
    message(SEND_ERROR "${macro} compiles")
  elseif(position EQUAL -1 OR lines GREATER longest)
    message("${output}")
    message(SEND_ERROR "${macro}: expected \"${expected}\" first, and at most ${longest} lines")
  endif()
endforeach()
