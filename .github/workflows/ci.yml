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
      - run: cargo fmt --all --check && rustfmt --check --edition 2024 lock-core/src/backend/*.rs lock-core/src/lw_lock/*.rs
      - run: cargo clippy --workspace --all-targets --all-features --locked -- --deny warnings
      - run: cargo test --workspace
      - run: cargo xtask lint

  checker:
    name: the host engine, and planted faults
    runs-on: ubuntu-24.04
    # Ubuntu's ppc64el library cannot start on a POWER8. Debian 12's can.
    container:
      image: rust:bookworm
      options: --privileged --init # Podman and Docker run inside
      volumes: [/var/lib/containers, /var/tmp]
    env:
      CARGO_HOME: /github/home/.cargo
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the released crate is built from history
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: ./.github/actions/setup
        with:
          cache: checker
      - name: Let containers nest
        # A cgroup hands its controllers down only while it has no process of its own.
        run: |
          cd /sys/fs/cgroup
          mkdir job
          mapfile -t processes < cgroup.procs
          for process in "${processes[@]}"; do echo "$process" > job/cgroup.procs || true; done
          sed -E 's/(^| )/&+/g' cgroup.controllers > cgroup.subtree_control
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

  program:
    name: a static lock-matrix
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      rows: ${{ steps.list.outputs.rows }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: program
      - run: .ci/static target/static
        env:
          # For the workflow that `init` writes.
          LOCK_MATRIX_ACTION: ${{ github.repository }}/.github/actions/matrix@${{ github.sha }}
      - uses: actions/upload-artifact@v4
        with:
          name: lock-matrix-x86_64-linux
          path: target/static/lock-matrix
          overwrite: true
      - id: list
        run: |
          rows=$(target/static/lock-matrix targets --json | jq --compact-output 'map(.name)')
          echo "rows=$rows" >> "$GITHUB_OUTPUT"

  matrix:
    name: ${{ matrix.row }}
    needs: program
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        row: ${{ fromJSON(needs.program.outputs.rows) }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile minimal --no-self-update
      - uses: actions/download-artifact@v4
        with:
          name: lock-matrix-x86_64-linux
          path: target/static
      - uses: ./.github/actions/matrix
        with:
          program: target/static/lock-matrix
          rows: ${{ matrix.row }}
          engine: cross
          report: false
          artifact: results-${{ matrix.row }}
      - run: target/static/lock-matrix bundle --engine cross "$ROW"
        env:
          ROW: ${{ matrix.row }}

  # The one check to require. GitHub counts a skipped job as a pass, so this one always runs.
  verdict:
    needs: [host, checker, arm, program, matrix]
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
      - uses: actions/download-artifact@v4
        with:
          name: lock-matrix-x86_64-linux
          path: target/static
      - run: chmod +x target/static/lock-matrix
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - if: ${{ !cancelled() }}
        run: >-
          target/static/lock-matrix report results/*.json --base HEAD^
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
