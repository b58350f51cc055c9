# Builds for 64-bit Arm with Debian's cross compiler and its arm64 libraries, and runs the tests under QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi) # notes on how compilers before GCC 10 passed arguments
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
