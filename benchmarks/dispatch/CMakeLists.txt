# calls.cpp is compiled for this machine in one namespace, and for each level of x86-64 in another.
add_library(bench_native_calls OBJECT calls.cpp)
target_link_libraries(bench_native_calls PRIVATE axfold_dev)
target_compile_definitions(bench_native_calls PRIVATE NATIVE)

axfold_add_benchmark(dispatch main.cpp)
target_link_libraries(bench_dispatch PRIVATE bench_native_calls)
axfold_dispatch(bench_dispatch SOURCES calls.cpp)
