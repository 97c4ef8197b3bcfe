# Each night, requires netdrill to catch the planted faults and the published bugs, and has it search for others.
name: Self-test

on:
  schedule:
    - cron: "41 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  catch:
    name: ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        target: [selftest, regressions, explore]
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - if: matrix.target == 'regressions'
        uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      # As root, so that netdrill can install what building images needs.
      - env:
          TARGET: ${{ matrix.target }}
          FOR: 5m
        run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" GOFLAGS=-buildvcs=false make "$TARGET"
      - name: Take back what root wrote
        if: always()
        run: mkdir -p _artifacts ~/.cache ~/go && sudo chown --recursive "$USER" _artifacts ~/.cache ~/go
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: {name: "${{ matrix.target }}", path: _artifacts, retention-days: 14}
