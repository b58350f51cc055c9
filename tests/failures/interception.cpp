#include "failures/interception.hpp"

#include <mutex>
#include <tuple>
#include <utility>

namespace muster::test {
namespace {

std::recursive_mutex guard;  // an answerer may call CUDA itself
interception::answerer current;

/// The library looks the driver's functions up by name.
constexpr std::array<std::string_view, 4> driver_names{"cuCtxGetCurrent", "cuCtxGetId", "cuCtxSetCurrent",
                                                       "cuPointerGetAttributes"};
std::array<cuda_function*, driver_names.size()> driver_functions{};

template <std::size_t Index>
int call_driver(word a, word b, word c, word d, word e, word f, word g, word h) {
  return intercept(driver_names[Index], driver_functions[Index], {a, b, c, d, e, f, g, h});
}

}  // namespace

interception::interception(answerer answer) {
  std::scoped_lock const lock(guard);
  current = std::move(answer);
}

interception::~interception() {
  std::scoped_lock const lock(guard);
  current = nullptr;
}

int intercept(std::string_view name, cuda_function* real, arguments const& given) {
  std::unique_lock lock(guard);
  std::optional<int> const status = current ? current(name, given) : std::nullopt;
  lock.unlock();
  return status ? *status : std::apply(real, given);
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" void* __real_dlsym(void* library, char const* name);

extern "C" void* __wrap_dlsym(void* library, char const* name) {
  constexpr std::array stand_ins{call_driver<0>, call_driver<1>, call_driver<2>, call_driver<3>};
  void* const real = __real_dlsym(library, name);
  for (std::size_t index = 0; index < driver_names.size() && real != nullptr; ++index) {
    if (name != driver_names.at(index)) continue;
    driver_functions.at(index) = reinterpret_cast<cuda_function*>(real);
    return reinterpret_cast<void*>(stand_ins.at(index));
  }
  return real;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace muster::test
