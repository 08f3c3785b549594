name: Action

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Uses action.yml as another project would. actionlint checks the inputs and outputs here against it.
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5

      - name: A build that passes
        uses: ./
        with:
          path: testdata/kernels/libfilter.so.1
          gpus: gfx906, RX 7900 XTX
          machines: testdata/fleet/train1.json
          rocm: "6.3"
          baseline: testdata/kernels/libfilter.so.1

      - run: go build ./cmd/gfxkit

      - name: A build that lost a target
        id: lost
        continue-on-error: true
        uses: ./
        with:
          binary: ./gfxkit
          path: testdata/kernels/libfilter.so.2
          gpus: gfx906
          rocm: "6.3"
          baseline: testdata/kernels/libfilter.so.1
          diff-flags: --allow-waves -1

      - name: Both gates failed
        env:
          RESULTS: ${{ steps.lost.outcome }} ${{ steps.lost.outputs.check }} ${{ steps.lost.outputs.diff }}
          REPORTS: ${{ steps.lost.outputs.reports }}
        run: |
          test "$RESULTS" = "failure fail fail"
          test -s "$REPORTS/diff.html"
