#!/usr/bin/env bash
# consume.sh ROUTE XSIMD_PREFIX: builds and runs project/ outside the checkout, by one of the ways in docs/install.md.
set -euxo pipefail
route=$1
xsimd=$2
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checkout/tests/consumers/project" "$work"
cd "$work"
export CMAKE_PREFIX_PATH=$xsimd:$work/prefix
without_extras=(-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)

configure_axfold() {
  cmake -S "$checkout" -B axfold -DBUILD_TESTING=OFF "${without_extras[@]}"
  [[ ! -e axfold/_deps && $(<axfold/CMakeCache.txt) != *Catch2* ]]
}

install_axfold() {
  configure_axfold
  cmake --install axfold --prefix "$work/prefix"
}

build_with_cmake() {
  cmake -S project -B build "$@"
  cmake --build build
}

build_by_hand() {
  mkdir build
  "$CXX" -std=c++20 project/main.cpp "$@" -o build/consumer
}

# The program fails unless it runs on the instruction set that it is given.
run_on_every_cpu() {
  qemu-x86_64 -cpu qemu64 "$1" sse2
  qemu-x86_64 -cpu Haswell "$1" avx2
  AXFOLD_MAX_ISA=x86-64 qemu-x86_64 -cpu Haswell "$1" sse2
  AXFOLD_MAX_ISA=x86-64-v4 qemu-x86_64 -cpu qemu64 "$1" sse2
  [[ $(AXFOLD_MAX_ISA=fastest "$1" sse2 2>&1) == *"AXFOLD_MAX_ISA is 'fastest'"* ]]
  if grep -q avx512vl /proc/cpuinfo; then "$1" avx512; fi
}

case $route in
  installed)
    install_axfold
    build_with_cmake -DWITH_EIGEN=ON
    build/eigen_consumer
    ;;
  every_cpu)
    # Unoptimised, nothing is inlined, so the linker has the most to choose from.
    install_axfold
    build_with_cmake -DFOR_EVERY_CPU=ON -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O0
    run_on_every_cpu build/shipped
    ;;
  every_cpu_optimised)
    install_axfold
    build_with_cmake -DFOR_EVERY_CPU=ON -DWITHOUT_PLANS=ON -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
    run_on_every_cpu build/shipped
    ;;
  archive)
    configure_axfold
    (cd axfold && cpack -G TGZ)
    tar -xf axfold/axfold-*.tar.gz
    mv axfold-* prefix
    rm -r axfold
    build_with_cmake "${without_extras[@]}"
    ;;
  fetch_content)
    build_with_cmake "-DAXFOLD_URL=file://$checkout" "-DAXFOLD_TAG=$(git -C "$checkout" rev-parse HEAD)" "${without_extras[@]}"
    ;;
  pkg_config)
    install_axfold
    export PKG_CONFIG_PATH=$work/prefix/share/pkgconfig:$xsimd/share/pkgconfig
    read -ra flags <<<"$(pkg-config --cflags --libs axfold) -DPACKAGE_VERSION=\"$(pkg-config --modversion axfold)\""
    build_by_hand "${flags[@]}"
    ;;
  include_path)
    build_by_hand -I "$checkout/include" -I "$xsimd/include"
    ;;
esac
build/consumer
