# A pull request gets, on official images, the whole catalogue in shards on each profile that gates, and the headline
# scenarios on the other versions of Kubernetes. Other runs get everything. A tag is released once the job "gate" passes.
name: End to end

on:
  pull_request:
  push:
    tags: ["v*"]
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: e2e-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  PULL_REQUEST: ${{ github.event_name == 'pull_request' }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      jobs: ${{ steps.list.outputs.jobs }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - run: make build
      - id: list
        shell: bash
        run: |
          if "$PULL_REQUEST"; then
            # An empty version is each profile's own.
            whole=$(bin/netdrill list --json --k8s= --shards=4)
            jobs=$(bin/netdrill list --json --headline | jq --compact-output --argjson whole "$whole" \
              '$whole.matrix + (.matrix | map(select(.name | IN($whole.matrix[].name) | not))) | map(select(.gates and .images == "official"))')
          else
            jobs=$(bin/netdrill list --json | jq --compact-output .matrix)
          fi
          echo "jobs=$jobs" >> "$GITHUB_OUTPUT"

  run:
    name: ${{ matrix.name }} ${{ matrix.shard }}
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    continue-on-error: ${{ !matrix.gates }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: ./
        timeout-minutes: 85
        with:
          name: ${{ matrix.gates && 'gating' || 'tried' }}-${{ matrix.name }}
          profile: ${{ matrix.profile }}
          kubernetes: ${{ matrix.kubernetes }}
          images: ${{ matrix.images }}
          focus: ${{ matrix.focus }}
          shard: ${{ matrix.shard }}
          timeout: 75m

  gate:
    needs: [plan, run]
    # GitHub counts a required job that was skipped as passed.
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: actions/download-artifact@v8
        with: {pattern: "gating-*", path: _artifacts}
      - name: Require every result on official images
        run: make gate K8S=pinned HEADLINE="$PULL_REQUEST" IMAGES=official SUMMARY="$GITHUB_STEP_SUMMARY"
      - name: Require every result on built images
        if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        run: make gate K8S=pinned IMAGES=built SUMMARY="$GITHUB_STEP_SUMMARY"
      - name: Require the whole catalogue on each profile's own version
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: make gate IMAGES=official SUMMARY="$GITHUB_STEP_SUMMARY"
      - name: Make one report of them all
        if: ${{ !cancelled() }}
        run: bin/netdrill report _artifacts --out _artifacts
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: {name: report, path: _artifacts, overwrite: true, retention-days: 14}
      - name: Require every job to have ended well
        env:
          RESULT: ${{ needs.run.result }}
        run: test "$RESULT" = success

  release:
    needs: gate
    # Without a status function, a failure among the jobs that do not gate could skip it.
    if: ${{ !cancelled() && needs.gate.result == 'success' && github.event_name == 'push' && github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        # Go takes the version from the tags.
        with: {persist-credentials: false, fetch-depth: 0}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod, cache: false}
      - run: make dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
          --notes 'The archives for arm64 and macOS are not yet run.'
