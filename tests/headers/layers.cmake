# A folder includes only itself and the folders before it, and only cpu/simd/ names xsimd or an intrinsic.
cmake_minimum_required(VERSION 3.25)
set(layers core tensor lanes ops expr order plan exec cpu cuda algo)
set(leaves runtime comm interop) # These may use every layer, and interop may use the other two.

file(GLOB_RECURSE headers RELATIVE ${root} ${root}/*.hpp)
list(FILTER headers INCLUDE REGEX /)
set(order ${layers} ${leaves})
foreach(header IN LISTS headers)
  string(REGEX MATCH "^[^/]+" folder ${header})
  list(FIND order ${folder} level)
  if(level EQUAL -1)
    message(SEND_ERROR "${header}: add its folder to ${CMAKE_CURRENT_LIST_FILE}")
  endif()

  file(READ ${root}/${header} code)
  string(REGEX REPLACE "//[^\n]*" "" code "${code}")
  string(REGEX MATCHALL "#include [<\"](axfold|\\.\\.)/[a-z_0-9]+" includes "${code}")
  list(FILTER includes EXCLUDE REGEX "/dispatch$") # It needs only core/.
  foreach(include IN LISTS includes)
    string(REGEX MATCH "[^/]+$" used "${include}")
    list(FIND order ${used} used_level)
    if(used_level EQUAL -1 OR used_level GREATER level)
      message(SEND_ERROR "${header} includes ${used}, which is above it")
    endif()
  endforeach()

  if(NOT header MATCHES "^cpu/simd/" AND code MATCHES "xsimd|_mm[0-9]*_[a-z]|__m[0-9]+|__builtin_ia32|intrin\\.h|arm_neon")
    message(SEND_ERROR "${header} names ${CMAKE_MATCH_0}, which belongs in cpu/simd/")
  endif()
endforeach()
