#include <vector>

#include <muster/muster.hpp>

extern "C" bool plugin_works() { return muster::sum(std::vector(200'000, 0.5F)) == 100'000; }
