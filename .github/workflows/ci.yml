name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  cpu:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y libgtest-dev libhwy-dev libopenmpi-dev python3-numpy
      - run: pipx install --force 'cmake==4.4.*'
      - run: cmake --workflow --preset test-cpu
      - run: cmake --workflow --preset sanitize

  gpu:
    # A fork's code must not run on our own machine.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    env:
      MUSTER_REQUIRE_GPU: "1"
    steps:
      - uses: actions/checkout@v4
      - run: cmake --workflow --preset test
