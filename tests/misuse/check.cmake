# `source` must compile as it stands, and must fail with each case's macro defined:
#
#   #ifdef AXIS_TOO_LARGE  // error: text that the compiler must print in its first 15 lines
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

foreach(case IN LISTS cases)
  string(REGEX MATCH "${pattern}" case "${case}")
  set(macro ${CMAKE_MATCH_1})
  set(expected "${CMAKE_MATCH_2}")
  execute_process(COMMAND ${compile} -fsyntax-only -D${macro} ${source} RESULT_VARIABLE failed ERROR_VARIABLE output)
  string(REGEX MATCH "^${first_lines}" output "${output}")
  string(FIND "${output}" "${expected}" position)
  if(NOT failed)
    message(SEND_ERROR "${macro} compiles")
  elseif(position EQUAL -1)
    message(SEND_ERROR "${macro}: expected \"${expected}\" in\n${output}")
  endif()
endforeach()
