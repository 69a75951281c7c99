# axfold_require(<package>) finds an installed package that is recent enough. Failing that, a top-level build puts the
# pinned version in the build folder: from conda-forge if a conda client is on PATH, otherwise from its git repository.

# Each row: a target it defines, the version asked of an installed copy, conda-forge package, GitHub or GitLab path, tag.
# A header-only package adds where its headers are, in the conda-forge package and in the repository.
set(axfold_xsimd xsimd 14 xsimd=14.2.0 github.com/xtensor-stack/xsimd 14.2.0 include include)
set(axfold_Eigen3 Eigen3::Eigen "" eigen=5.0.1 gitlab.com/libeigen/eigen 5.0.1 include/eigen3 .)
set(axfold_dlpack dlpack::dlpack "" dlpack=1.3 github.com/dmlc/dlpack v1.3 include include)
set(axfold_mdspan std::mdspan 0.6 mdspan=0.6.0 github.com/kokkos/mdspan mdspan-0.6.0 include include)
set(axfold_Catch2 Catch2::Catch2 3 catch2=3.16.0 github.com/catchorg/Catch2 v3.16.0)
set(axfold_benchmark benchmark::benchmark 1.7 benchmark=1.9.5 github.com/google/benchmark v1.9.5)

if(PROJECT_IS_TOP_LEVEL)
  find_program(AXFOLD_CONDA NAMES micromamba mamba conda DOC "The conda client that fetches packages; OFF to use git")
  # The folders of fetched headers. They must come first, since an installed package may lie beside an old copy of one.
  add_library(axfold_fetched_headers INTERFACE)
endif()

# Two packages cannot be asked for a least version: Eigen 3.4 and 5 refuse each other's, and DLPack 1 calls itself 0.6.
function(axfold_check_age package verdict)
  if(package STREQUAL "Eigen3" AND Eigen3_VERSION VERSION_LESS 3.4)
    set(${verdict} FALSE PARENT_SCOPE)
  elseif(package STREQUAL "dlpack")
    get_target_property(folders dlpack::dlpack INTERFACE_INCLUDE_DIRECTORIES)
    find_file(header dlpack/dlpack.h PATHS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(header)
      file(STRINGS ${header} version_1 REGEX "^#define DLPACK_MAJOR_VERSION 1$")
    endif()
    if(NOT version_1)
      set(${verdict} FALSE PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(axfold_conda_install prefix package)
  string(REPLACE "=" "-" record ${package})
  file(GLOB installed ${prefix}/conda-meta/${record}*.json)
  if(NOT installed)
    message(STATUS "Installing ${package} from conda-forge")
    execute_process(COMMAND ${AXFOLD_CONDA} create --yes --quiet --prefix ${prefix} --override-channels
                            --channel conda-forge ${package} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endfunction()

# Adds a repository to the build, and sets `clone` to its folder. Further arguments go to FetchContent_Declare.
function(axfold_git_clone package repository tag)
  message(STATUS "Fetching ${package} ${tag} from ${repository}")
  include(FetchContent)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_UNITY_BUILD OFF)
  FetchContent_Declare(${package} GIT_REPOSITORY https://${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON ${ARGN} SYSTEM)
  FetchContent_MakeAvailable(${package})
  FetchContent_GetProperties(${package} SOURCE_DIR clone)
  set(clone ${clone} PARENT_SCOPE)
endfunction()

# Sets axfold_fetched_<package> to the folder of the headers, if it fetched a header-only package.
function(axfold_require package)
  set(row "${axfold_${package}}")
  list(POP_FRONT row target version conda_package repository tag conda_headers git_headers)
  if(NOT PROJECT_IS_TOP_LEVEL)
    if(NOT TARGET ${target})
      find_package(${package} ${version} REQUIRED CONFIG)
    endif()
    return()
  endif()

  find_package(${package} ${version} QUIET CONFIG GLOBAL)
  set(usable ${${package}_FOUND})
  if(usable)
    axfold_check_age(${package} usable)
  endif()
  if(usable)
    return()
  endif()

  set(prefix ${PROJECT_BINARY_DIR}/_deps/${package})
  if(AXFOLD_CONDA)
    axfold_conda_install(${prefix} ${conda_package})
    if(NOT conda_headers)
      find_package(${package} ${version} REQUIRED CONFIG GLOBAL PATHS ${prefix} NO_DEFAULT_PATH)
      return()
    endif()
    set(headers ${prefix}/${conda_headers})
  elseif(git_headers)
    # Its own CMake must not run: that of Eigen, for one, turns BUILD_TESTING off for the whole build.
    axfold_git_clone(${package} ${repository} ${tag} SOURCE_SUBDIR no-such-folder)
    file(REAL_PATH ${clone}/${git_headers} headers)
  else()
    axfold_git_clone(${package} ${repository} ${tag})
    return()
  endif()

  if(NOT TARGET ${target}) # A copy that is too old has defined it.
    add_library(${target} INTERFACE IMPORTED GLOBAL)
  endif()
  set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${headers})
  target_include_directories(axfold_fetched_headers SYSTEM INTERFACE ${headers})
  set(axfold_fetched_${package} ${headers} PARENT_SCOPE)
endfunction()
