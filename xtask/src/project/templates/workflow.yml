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
      - uses: ACTION
        with:
          manifest: MANIFEST
