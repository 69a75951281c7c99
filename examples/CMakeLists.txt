if(AXFOLD_BUILD_DEMO)
  axfold_add_program(axfold_demo demo.cpp)
  add_custom_target(demo axfold_demo USES_TERMINAL)
endif()

if(BUILD_TESTING)
  axfold_glob(sources *.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    axfold_add_program(example_${name} ${source})
    target_compile_options(example_${name} PRIVATE -O1 -UNDEBUG) # Quick to build, and assertions stay on.
    axfold_add_run(example_${name} example_${name})
  endforeach()
endif()
