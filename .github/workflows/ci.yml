name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash # named, so that pipefail is on

jobs:
  host:
    name: lint and host tests
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: host
      - run: cargo fmt --all --check && rustfmt --check --edition 2024 lock-core/src/backend/*.rs
      - run: cargo clippy --workspace --all-targets --all-features --locked -- --deny warnings
      - run: cargo test --workspace
      - run: cargo xtask lint

  checker:
    name: the host engine, and planted faults
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: checker
      - name: Allow the user namespaces that some tests use
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  arm:
    name: properties on Arm hardware (${{ matrix.backend }})
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - backend: aarch64
            rustflags: ""
          - backend: aarch64-lse
            rustflags: -Ctarget-feature=+lse
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: ${{ matrix.backend }}
      - run: cargo test --package lock-core --all-features --release
        env:
          RUSTFLAGS: ${{ matrix.rustflags }}
          LOCK_CORE_EXPECT: ${{ matrix.backend }} little 64

  rows:
    runs-on: ubuntu-24.04
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: rows
      - id: list
        run: |
          names=$(cargo xtask targets --json | jq --compact-output 'map(.name)')
          echo "names=$names" >> "$GITHUB_OUTPUT"

  matrix:
    name: ${{ matrix.row }}
    needs: rows
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        row: ${{ fromJSON(needs.rows.outputs.names) }}
    env:
      ROW: ${{ matrix.row }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: matrix
      - run: cargo xtask matrix --engine cross --target "$ROW" --json "results/$ROW.json"
      - run: cargo xtask mutate --engine cross --target "$ROW" --json "results/$ROW.mutate.json"
      - run: cargo xtask bundle --engine cross "$ROW"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.row }}
          path: results
          overwrite: true

  # The one check to require. GitHub counts a skipped job as a pass, so this one always runs.
  verdict:
    needs: [host, checker, arm, rows, matrix]
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
      - uses: ./.github/actions/setup
        with:
          cache: rows
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - if: ${{ !cancelled() }}
        run: >-
          cargo xtask report results/*.json --base HEAD^
          --html report/report.html --markdown report/summary.md --junit report/junit.xml
      - if: ${{ !cancelled() }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
          overwrite: true
      - name: Every job succeeded
        if: ${{ always() }}
        run: jq --exit-status 'all(.[]; .result == "success")' <<< "$JOBS"
        env:
          JOBS: ${{ toJSON(needs) }}
