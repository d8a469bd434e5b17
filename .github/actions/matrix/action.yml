name: Lock matrix
description: Puts the project of a lock-matrix.toml through the matrix, and reports on the pull request.

inputs:
  manifest:
    description: The project's manifest.
    default: lock-matrix.toml
  rows:
    description: The rows to check, with spaces between. By default, the manifest's.
    default: ""
  engine:
    description: auto, cross or host.
    default: auto
  mutate:
    description: Whether to also say which barriers could be weaker.
    default: "true"
  report:
    description: Whether to write the summary, the annotations and the page. Turn it off where a later job merges several.
    default: "true"
  base:
    description: The commit that the report compares with.
    default: ${{ github.event.pull_request.base.sha }}
  artifact:
    description: The name under which the results are kept. Each job needs its own.
    default: lock-matrix
  program:
    description: A lock-matrix that is already built. Without one, it is built with rustup and cached.
    default: ""

runs:
  using: composite
  steps:
    - id: keys
      shell: bash
      env:
        SETTINGS: ${{ inputs.manifest }} ${{ inputs.rows }} ${{ inputs.engine }}
      # hashFiles sees only the caller's files.
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        sources=$(find Cargo.* rust-toolchain.toml targets xtask -type f -print0 | sort -z | xargs -0 sha256sum)
        echo "program=$(sha256sum <<<"$sources" | cut -c-16)" >>"$GITHUB_OUTPUT"
        echo "settings=$(sha256sum <<<"$SETTINGS" | cut -c-16)" >>"$GITHUB_OUTPUT"

    - id: built
      if: ${{ inputs.program == '' }}
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/lock-matrix-program/bin
        key: lock-matrix-program-${{ runner.arch }}-${{ steps.keys.outputs.program }}
    - if: ${{ inputs.program == '' && steps.built.outputs.cache-hit != 'true' }}
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        rustup toolchain install --profile minimal --no-self-update
        .ci/static "$RUNNER_TEMP/lock-matrix-program/bin"
    # Saved now, since a job that fails saves nothing at its end.
    - if: ${{ inputs.program == '' && steps.built.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/lock-matrix-program/bin
        key: ${{ steps.built.outputs.cache-primary-key }}

    # cross, the standard libraries and the builds of a Rust project.
    - uses: actions/cache@v4
      with:
        path: ~/.cache/lock-matrix
        key: lock-matrix-${{ runner.arch }}-${{ steps.keys.outputs.settings }}-${{ hashFiles('**/Cargo.lock', '**/rust-toolchain*') }}

    - shell: bash
      env:
        PROGRAM: ${{ inputs.program || format('{0}/lock-matrix-program/bin/lock-matrix', runner.temp) }}
        MANIFEST: ${{ inputs.manifest }}
        ROWS: ${{ inputs.rows }}
        ENGINE: ${{ inputs.engine }}
        MUTATE: ${{ inputs.mutate }}
        REPORT: ${{ inputs.report }}
        BASE: ${{ inputs.base }}
        NAME: ${{ inputs.artifact }}
      run: bash "$GITHUB_ACTION_PATH/run"

    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/lock-matrix-results/${{ inputs.artifact }}
        overwrite: true
