# `source` must compile as it stands, and must fail with each case in turn:
#
#   #ifdef AXIS_TOO_LARGE  // error: text that the compiler must print in its first error, within 15 lines
#     the misuse
#   #else
#     its accepted twin
#   #endif
cmake_minimum_required(VERSION 3.25)
set(ENV{LC_ALL} C)

execute_process(COMMAND ${compile} -fsyntax-only ${source} COMMAND_ERROR_IS_FATAL ANY)

set(pattern "^#ifdef ([A-Z0-9_]+) +// error: (.+)$")
file(STRINGS ${source} cases REGEX "${pattern}")
if(NOT cases)
  message(FATAL_ERROR "${source} has no case")
endif()
string(REPEAT "[^\n]*\n?" 15 first_lines)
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
  execute_process(COMMAND ${compile} -fsyntax-only -Wfatal-errors ${name}_case.cpp RESULT_VARIABLE failed
                  ERROR_VARIABLE output)
  string(REGEX MATCH "^${first_lines}" output "${output}")
  string(FIND "${output}" "${expected}" position)
  if(NOT failed)
    message(SEND_ERROR "${macro} compiles")
  elseif(position EQUAL -1)
    message("${output}")
    message(SEND_ERROR "${macro}: expected \"${expected}\" in the lines above")
  endif()
endforeach()
