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
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: host
      - run: cargo fmt --all --check && rustfmt --check --edition 2024 lock-core/src/backend/*.rs
      - run: cargo clippy --workspace --all-targets --all-features --locked -- --deny warnings
      - run: cargo test --workspace
      - run: cargo xtask lint

  arm:
    name: properties on Arm hardware (${{ matrix.backend }})
    runs-on: ubuntu-24.04-arm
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
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: matrix
      - run: cargo xtask matrix --engine cross --target "$ROW" --markdown summary.md
        env:
          ROW: ${{ matrix.row }}
      - run: cargo xtask mutate --engine cross --target "$ROW"
        env:
          ROW: ${{ matrix.row }}
      - if: ${{ !cancelled() }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
