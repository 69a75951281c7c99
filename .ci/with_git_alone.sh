#!/usr/bin/env bash
# Runs the README's two commands as on a machine that has a compiler, CMake and git, and no conda, Eigen or MPI.
# The repositories that they clone are local ones, made here from conda-forge's packages of the same versions.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir axfold
git -C "$checkout" ls-files -z | tar -C "$checkout" --null -T - -c | tar -C axfold -x

export GIT_ALLOW_PROTOCOL=file GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=$work/gitconfig
git config --global "url.file://$work/hosts/.insteadOf" https://
git config --global user.name ci
git config --global user.email ci@localhost
git config --global advice.detachedHead false

# The last columns of a package's row in dependencies.cmake.
row() {
  sed -nE "s/^set\(axfold_($1) \S+ \S+ (.*)\)$/\2/p" "$checkout/cmake/dependencies.cmake"
}

# publish PACKAGE CMAKE_CODE PATH...: a repository with these files of the conda-forge package, and that CMakeLists.txt.
publish() {
  local repository tag conda_headers git_headers
  read -r _ repository tag conda_headers git_headers < <(row "$1")
  repository=$work/hosts/$repository.git
  mkdir -p "$repository/$git_headers"
  (cd "packages/$conda_headers" && cp -a --parents "${@:3}" "$repository/$git_headers")
  echo "$2" >"$repository/CMakeLists.txt"
  git -C "$repository" init --quiet --initial-branch main
  git -C "$repository" add .
  git -C "$repository" commit --quiet --message "$tag"
  git -C "$repository" tag "$tag"
}

mapfile -t packages < <(row 'xsimd|Eigen3|dlpack|mdspan|Catch2' | cut -d ' ' -f 1)
micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$work/packages" "${packages[@]}"
refusal='message(FATAL_ERROR "The CMake of a header-only dependency must not run")'
publish xsimd "$refusal" xsimd
publish Eigen3 "$refusal" Eigen unsupported
publish dlpack "$refusal" dlpack
publish mdspan "$refusal" experimental
# conda-forge has no sources of Catch2, so this repository holds its built libraries.
libraries=(packages/lib/libCatch2* packages/lib/libstdc++.so.*)
publish Catch2 "find_package(Catch2 REQUIRED CONFIG GLOBAL PATHS \${CMAKE_CURRENT_SOURCE_DIR})" \
  include/catch2 lib/cmake/Catch2 "${libraries[@]#packages/}"
rm -r packages

# The only installed packages are too old, and must be passed over.
# install_old PACKAGE VERSION TARGET HEADER
install_old() {
  mkdir -p "old/share/$1" "old/include/$(dirname "$4")"
  echo "#error $1 $2 is too old" >"old/include/$4"
  echo "set(PACKAGE_VERSION $2)" >"old/share/$1/$1ConfigVersion.cmake"
  echo "if(NOT TARGET $3)
      add_library($3 INTERFACE IMPORTED)
      target_include_directories($3 INTERFACE $work/old/include)
    endif()" >"old/share/$1/$1Config.cmake"
}
install_old Eigen3 3.3.9 Eigen3::Eigen Eigen/Core
install_old dlpack 0.6 dlpack::dlpack dlpack/dlpack.h

# CMake reads this in every build. It hides conda and the machine's packages, and keeps the builds short.
export CMAKE_TOOLCHAIN_FILE=$work/bare_machine.cmake
cat >"$CMAKE_TOOLCHAIN_FILE" <<END
set(AXFOLD_CONDA OFF)
set(CMAKE_FIND_ROOT_PATH $work)
list(APPEND CMAKE_PREFIX_PATH $work/old)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
set(AXFOLD_ONLY ^tests/interop/mdspan CACHE STRING "")
if(AXFOLD_BUILD_DEMO)
  add_compile_options(-Og)
endif()
END

cd axfold
cmake --workflow --preset demo
cmake --workflow --preset test # The preset fails if there is no test.
for package in xsimd eigen3 dlpack mdspan catch2; do test -d "build/test/_deps/$package-src/.git"; done
c++ -std=c++20 @build/test/include_flags.txt -E include/axfold/dlpack.hpp -w -o /dev/null

# The package that such a build installs needs no other xsimd.
cmake --install build/demo --prefix "$work/prefix" >/dev/null
rm -r build
cmake -S tests/consumers/project -B consumer "-DCMAKE_PREFIX_PATH=$work/prefix"
cmake --build consumer
consumer/consumer

# A project that fetches axfold gets xsimd too, unless it says no.
git init --quiet --initial-branch main
git add .
git commit --quiet --message axfold
fetching=(cmake -S tests/consumers/project "-DAXFOLD_URL=file://$PWD" -DAXFOLD_TAG=main)
"${fetching[@]}" -B "$work/fetching"
cmake --build "$work/fetching"
"$work/fetching/consumer"
[[ $("${fetching[@]}" -B "$work/refusing" -DAXFOLD_FETCH_XSIMD=OFF 2>&1) == *'provided by "xsimd"'* ]]
