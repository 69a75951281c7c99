// What an MPI library allows: which threads may call it, and how many tags it has.
#pragma once

#include <mpi.h>

#include <axfold/core/error.hpp>

#include <thread>

namespace axfold::detail::comm::inline AXFOLD_ISA {

// Its questions are among the few that MPI answers on any thread.
class mpi_threading {
 public:
  mpi_threading() {
    int is_main = 0;
    MPI_Query_thread(&level_);
    MPI_Is_thread_main(&is_main);
    if (is_main != 0) main_ = std::this_thread::get_id();
  }

  [[nodiscard]] bool admits_caller() const {
    return level_ >= MPI_THREAD_SERIALIZED || std::this_thread::get_id() == main_;
  }

  [[nodiscard]] bool takes_turns() const { return level_ == MPI_THREAD_SERIALIZED; }

  [[gnu::cold]] status refusal() const {
    return status::failure(errc::invalid_argument,
                           "MPI gives %s, so only the thread that started it may call: "
                           "ask MPI_Init_thread for MPI_THREAD_MULTIPLE",
                           level_ == MPI_THREAD_SINGLE ? "MPI_THREAD_SINGLE" : "MPI_THREAD_FUNNELED");
  }

 private:
  int level_ = MPI_THREAD_SINGLE;
  std::thread::id main_;  // No thread, unless the main one made this.
};

inline int greatest_mpi_tag() {
  constexpr int least_allowed = 32767;
  const int* bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  return found != 0 ? *bound : least_allowed;
}

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
