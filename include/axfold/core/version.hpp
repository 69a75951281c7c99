// The version of the library.
#pragma once

// CMakeLists.txt reads the project's version from these three lines.
#define AXFOLD_VERSION_MAJOR 0
#define AXFOLD_VERSION_MINOR 2
#define AXFOLD_VERSION_PATCH 0

// One number to compare in #if: 10203 is 1.2.3.
#define AXFOLD_VERSION (AXFOLD_VERSION_MAJOR * 10000 + AXFOLD_VERSION_MINOR * 100 + AXFOLD_VERSION_PATCH)
