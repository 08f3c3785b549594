name: gfxkit
description: Fail a build that would not run on the given AMD GPUs, or whose kernels got worse. Needs no GPU.

inputs:
  path:
    description: The built files, directories, packages or images, one path or glob pattern per line.
    required: true
  gpus:
    description: GPUs that it must run on, separated by commas or lines, such as "gfx90a, RX 7900 XTX".
  machines:
    description: Machine files, or directories of them, one per line.
  rocm:
    description: The version of ROCm to check against.
  strict:
    description: Also fail if only an optional part lacks code.
    default: "true"
  no-deps:
    description: Check only the given paths, not the libraries that they load.
    default: "true"
  baseline:
    description: An earlier build, or its "gfxkit kernels --json", to compare the one path with.
  check-flags:
    description: More flags for "gfxkit check", one per line.
  diff-flags:
    description: Flags for "gfxkit diff", one per line, such as "--allow-waves -1".
  binary:
    description: A gfxkit program to use. Without it, the action installs Go and builds one.

outputs:
  check:
    description: pass, fail or unknown.
    value: ${{ steps.gate.outputs.check }}
  diff:
    description: pass, fail or unknown. Empty without a baseline.
    value: ${{ steps.gate.outputs.diff }}
  reports:
    description: A directory with the reports, as text and HTML.
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false # it would be keyed on the caller's go.sum

    - if: inputs.binary == ''
      id: build
      shell: bash
      # The caller's job may be set up to build something else, or for another system.
      run: |
        unset GOOS GOARCH GOFLAGS
        binary=$RUNNER_TEMP/gfxkit-action/gfxkit$(go env GOEXE)
        CGO_ENABLED=0 GOWORK=off go -C "$GITHUB_ACTION_PATH" build -trimpath -buildvcs=false -o "$binary" ./cmd/gfxkit
        echo "binary=$binary" >>"$GITHUB_OUTPUT"

    - id: gate
      shell: bash
      # An expression in the script would be run as shell code. A variable stays text.
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_GPUS: ${{ inputs.gpus }}
        INPUT_MACHINES: ${{ inputs.machines }}
        INPUT_ROCM: ${{ inputs.rocm }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_NO_DEPS: ${{ inputs.no-deps }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CHECK_FLAGS: ${{ inputs.check-flags }}
        INPUT_DIFF_FLAGS: ${{ inputs.diff-flags }}
        INPUT_BINARY: ${{ inputs.binary || steps.build.outputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
