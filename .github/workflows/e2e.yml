# A pull request gets the whole catalogue, in shards, on each profile that gates. Other runs add the older versions of
# Kubernetes and the jobs that do not gate. A tag is released once the job "gate" passes.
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
  # Empty stands for each profile's own version.
  VERSIONS: ${{ github.event_name != 'pull_request' && 'pinned' || '' }}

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
        env:
          SHARDS: ${{ github.event_name == 'pull_request' && 4 || 1 }}
          EVERY_JOB: ${{ github.event_name != 'pull_request' }}
        run: >-
          bin/netdrill list --json --k8s="$VERSIONS" --shards="$SHARDS"
          | jq --raw-output --argjson every "$EVERY_JOB" '"jobs=\(.matrix | map(select($every or .gates)) | tojson)"' >> "$GITHUB_OUTPUT"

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
          name: ${{ matrix.name }}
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
        with: {pattern: "*-built*", path: _artifacts}
      - name: Require every result
        run: make gate K8S="$VERSIONS" IMAGES=built SUMMARY="$GITHUB_STEP_SUMMARY"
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
