name: Lock matrix

on:
  pull_request:
  push:
    branches: [main, master]

permissions:
  contents: read

jobs:
  matrix:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # This compiles C with Debian 12's GCC. On another system, bless with `--engine cross`.
      - uses: ACTION
