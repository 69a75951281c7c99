# axfold_dispatch() and the target axfold::plans. The installed package holds this file too.

# axfold_dispatch(<target> SOURCES <file>...): compiles the files for each level of x86-64, and adds them to the target.
function(axfold_dispatch target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" SOURCES)
  if(NOT given_SOURCES OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write axfold_dispatch(<target> SOURCES <file>...)")
  endif()
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    target_sources(${target} PRIVATE ${given_SOURCES})
    return()
  endif()

  string(MD5 hash "${given_SOURCES}") # A target may have several calls.
  string(SUBSTRING ${hash} 0 6 hash)
  set(levels 1 3 4)
  set(architectures x86-64 x86-64-v3 x86-64-v4)
  set(separate ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/separate_level.cmake)
  foreach(level architecture IN ZIP_LISTS levels architectures)
    set(part ${target}_${hash}_v${level})
    add_library(${part} OBJECT EXCLUDE_FROM_ALL ${given_SOURCES})
    set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
    target_link_libraries(${part} PRIVATE axfold::axfold $<TARGET_PROPERTY:${target},LINK_LIBRARIES>)
    target_include_directories(${part} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_features(${part} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_FEATURES>)
    target_compile_definitions(${part} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS> AXFOLD_LEVEL=${level})
    target_compile_options(${part} PRIVATE $<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,EXCLUDE,^-march=>
                                           -march=${architecture} -fno-lto)
    if(level EQUAL 1)
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
      continue()
    endif()
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${part}-$<CONFIG>.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${part} $<TARGET_OBJECTS:${part}> ${separate} COMMAND_EXPAND_LISTS VERBATIM
                       COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib $<TARGET_OBJECTS:${part}> -o ${object}
                       COMMAND ${CMAKE_COMMAND} -Dobject=${object} -Dlevel=${level} -Dnm=${CMAKE_NM}
                               -Dobjcopy=${CMAKE_OBJCOPY} -P ${separate})
    target_sources(${target} PRIVATE ${object})
  endforeach()
endfunction()

# It is compiled only for a program that links to it, and is optimised unless the build type says otherwise.
if(NOT TARGET axfold::plans AND CMAKE_CXX_COMPILER_LOADED)
  add_library(axfold_plans STATIC EXCLUDE_FROM_ALL)
  set_target_properties(axfold_plans PROPERTIES LINKER_LANGUAGE CXX POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(axfold_plans PUBLIC axfold::axfold)
  target_compile_definitions(axfold_plans INTERFACE AXFOLD_EXTERN_PLANS)
  target_compile_options(axfold_plans PRIVATE $<$<CONFIG:>:-O2>)
  axfold_dispatch(axfold_plans SOURCES ${CMAKE_CURRENT_LIST_DIR}/plan_kernels.cpp)
  add_library(axfold::plans ALIAS axfold_plans)
endif()
