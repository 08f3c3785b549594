name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # What a contributor with only Go gets: tests skip when a tool is missing.
  short:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: env -u CI make build test-short

  # The linters, and the tests against compilers, AMD's runtimes and Debian's ROCm libraries.
  # Only the tests of third parties' captures skip, because those are not public.
  full:
    runs-on: ubuntu-latest
    container:
      image: golang:1.26-bookworm
      # Reap orphaned processes. Chromium needs the shared memory, and slim's tests mount small file systems.
      options: --init --shm-size=2g --cap-add SYS_ADMIN --security-opt apparmor=unconfined
      volumes:
        - /usr/local/lib/android:/unused/android
        - /usr/share/dotnet:/unused/dotnet
    timeout-minutes: 180
    steps:
      - name: Make room for the tests' downloads
        run: find /unused -mindepth 2 -delete
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # .ci/apidiff compares with the releases
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - run: .ci/run
