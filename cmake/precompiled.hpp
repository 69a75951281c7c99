// The system headers that nearly every program reads. axfold's own stay out: CMake would silence their warnings.
#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <complex>
#include <condition_variable>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <ranges>
#include <span>
#include <sstream>
#include <thread>
#include <vector>
