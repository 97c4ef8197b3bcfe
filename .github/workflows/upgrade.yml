# Each night, switches kube-proxy's mode and upgrades Kubernetes, both in place and under traffic.
name: Upgrades

on:
  schedule:
    - cron: "53 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  upgrade:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        include:
          # Without the drain, each node is out for most of a second.
          - {name: mode, flags: --to flannel-nftables --drain --rollback}
          - {name: version, flags: --k8s 1.36 --to-k8s 1.37}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - run: make build
      # As root, so that netdrill can install what building images needs.
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" bin/netdrill upgrade --timeout 65m ${{ matrix.flags }}
      - name: Take back what root wrote
        if: always()
        run: mkdir -p _artifacts ~/.cache ~/go && sudo chown --recursive "$USER" _artifacts ~/.cache ~/go
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: {name: "upgrade-${{ matrix.name }}", path: _artifacts, retention-days: 14}
