# A C++ application that links the installed hand-written kernels, and so the library too.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(muster 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE muster::handwritten)
