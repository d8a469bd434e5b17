name: Set up Rust
description: Installs the pinned toolchain, and restores what cargo and the matrix have built.
inputs:
  cache:
    description: Jobs that build the same things share this name.
    required: true
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        rustup toolchain install --profile minimal --no-self-update
        rustup component add clippy rustfmt
    - uses: actions/cache@v4
      with:
        path: |
          ~/.cargo/registry
          ~/.cache/lock-matrix
          target
        key: ${{ inputs.cache }}-${{ runner.arch }}-${{ hashFiles('Cargo.lock', 'rust-toolchain.toml') }}
