# Each night, plays the catalogue with IPVS in a Debian 13 virtual machine, as an ordinary user of the release archive.
name: Stock machine

on:
  schedule:
    - cron: "7 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  catalogue:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      # With a focus that takes in everything, a runner without KVM fails, and does not pass on one scenario.
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" GOFLAGS=-buildvcs=false make test-stock FOCUS=. TIMEOUT=135m
      - name: Take back what root wrote
        if: always()
        run: mkdir -p _artifacts ~/.cache ~/go && sudo chown --recursive "$USER" _artifacts ~/.cache ~/go
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: {name: stock, path: _artifacts, retention-days: 14}
