#pragma once

#include <pthread.h>

#include <functional>
#include <stdexcept>

namespace muster::test {

/// Runs `work` on a thread with a 64 KB stack. The guard is wide, so that no frame can step over it.
inline void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{64} << 10U);
  pthread_attr_setguardsize(&attributes, std::size_t{1} << 20U);
  auto const run = [](void* function) -> void* {
    return (*static_cast<decltype(work)*>(function))(), nullptr;
  };
  pthread_t thread{};
  int const failure = pthread_create(&thread, &attributes, run, &work);
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw std::runtime_error("no thread with a small stack");
  pthread_join(thread, nullptr);
}

}  // namespace muster::test
