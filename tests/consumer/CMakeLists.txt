# An application whose only language is C++, built against an installed muster.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(muster 0.1 REQUIRED)
add_executable(sort_structs ../../samples/sort_structs.cpp)
target_link_libraries(sort_structs PRIVATE muster::muster)
