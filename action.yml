name: netdrill
description: Gate on Kubernetes Service networking, on a kind cluster of your own profile. For Ubuntu runners. Not yet run on GitHub.

inputs:
  profile:
    description: Built-in profiles or profile files, with commas between.
    default: flannel-iptables
  kubernetes:
    description: A version, such as 1.37. The default is the profile's.
    default: ""
  focus:
    description: A regular expression on scenario ids.
    default: ""
  skip:
    description: A regular expression on the ids of scenarios to leave out.
    default: ""
  headline:
    description: Whether to run only the headline scenarios.
    default: "false"
  images:
    description: auto, official or built.
    default: auto
  shard:
    description: The part of the scenarios to play, such as 2/4. A later job must join the parts, with `gate`.
    default: ""
  fail-fast:
    description: Whether to stop at the first scenario that fails or is inconclusive.
    default: "false"
  timeout:
    description: How long the run may take, such as 20m. It then cleans up, and leaves reports that do not pass.
    default: "0"
  gate:
    description: A folder of downloaded reports. If it is given, nothing is played, and those are joined and judged.
    default: ""
  name:
    description: The name under which the reports are uploaded, to which a shard adds its own. Other jobs need another.
    default: netdrill

outputs:
  verdict:
    description: pass if the gate passes, and otherwise fail or inconclusive.
    value: ${{ steps.judge.outputs.verdict || 'inconclusive' }}
  report:
    description: The path of report.html, if there is one. The other reports are in and below its folder.
    value: ${{ steps.judge.outputs.report }}

runs:
  using: composite
  steps:
    - id: names
      name: Name the caches and the upload
      shell: bash
      env:
        K8S: ${{ inputs.kubernetes }}
        NAME: ${{ inputs.name }}
        HEADLINE: ${{ inputs.headline }}
        SHARD: ${{ inputs.shard }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        images="netdrill-$K8S-$(cat clusters/components/* internal/provider/image/*.* | sha256sum | head -c 16)-"
        {
          echo "modules=$(cat go.mod go.sum | sha256sum | head -c 16)"
          echo "any-images=$images"
          echo "whole-images=$images$NAME-$HEADLINE-whole"
          echo "own-images=$images$NAME-$HEADLINE-${SHARD:-whole}"
          echo "upload=$NAME${SHARD:+-shard-${SHARD/\//-of-}}"
        } >> "$GITHUB_OUTPUT"
    - name: Cache what netdrill is compiled from
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/netdrill-go
        key: netdrill-go-${{ runner.arch }}-${{ steps.names.outputs.modules }}
    # setup-go would replace the caller's Go for the rest of the job. Here that Go fetches the one that go.mod asks for.
    - id: build
      name: Build netdrill
      shell: bash
      env:
        GOTOOLCHAIN: auto
        GOFLAGS: -modcacherw
        GOWORK: "off"
        GOMODCACHE: ${{ runner.temp }}/netdrill-go/modules
        GOCACHE: ${{ runner.temp }}/netdrill-go/builds
      run: |
        cd "$GITHUB_ACTION_PATH"
        # Another repository gets this one without .git, in a folder named after the ref. A gate needs the version.
        release=$(basename "$GITHUB_ACTION_PATH" | grep -Ex 'v[0-9]+\.[0-9]+\.[0-9]+|[0-9a-f]{40}' || true)
        go build -ldflags "-X github.com/netdrill/netdrill/internal/base/version.release=$release" -o "$RUNNER_TEMP/netdrill" ./cmd/netdrill
        echo "go=$(go env GOROOT)/bin" >> "$GITHUB_OUTPUT"
    - id: images
      name: Restore the built images
      if: inputs.gate == '' && inputs.images != 'official'
      uses: actions/cache/restore@v5
      with:
        path: ~/.cache/netdrill/builds
        key: ${{ steps.names.outputs.own-images }}
        restore-keys: |
          ${{ steps.names.outputs.whole-images }}
          ${{ steps.names.outputs.any-images }}
    - id: judge
      name: Run the scenarios, or judge their reports
      shell: bash
      env:
        PROFILE: ${{ inputs.profile }}
        K8S: ${{ inputs.kubernetes }}
        FOCUS: ${{ inputs.focus }}
        SKIP: ${{ inputs.skip }}
        HEADLINE: ${{ inputs.headline }}
        IMAGES: ${{ inputs.images }}
        SHARD: ${{ inputs.shard }}
        FAIL_FAST: ${{ inputs.fail-fast }}
        TIMEOUT: ${{ inputs.timeout }}
        GATE: ${{ inputs.gate }}
        OWN_GO: ${{ steps.build.outputs.go }}
      run: |
        selection=(--profile="$PROFILE" --k8s="$K8S" --focus="$FOCUS" --skip="$SKIP" --headline="$HEADLINE" --images="$IMAGES")
        status=0
        if [[ -n $GATE ]]; then
          "$RUNNER_TEMP/netdrill" gate "${selection[@]}" --summary="$GITHUB_STEP_SUMMARY" -- "$GATE" || status=$?
          "$RUNNER_TEMP/netdrill" report ${PROFILE:+"--require=$PROFILE"} --out=_artifacts -- "$GATE" || status=$((status == 0 ? $? : status))
        else
          # As root, so that netdrill can install what building images needs.
          sudo --preserve-env env --unset=GOROOT GOTOOLCHAIN=auto "PATH=$OWN_GO:$PATH" "HOME=$HOME" "$RUNNER_TEMP/netdrill" matrix "${selection[@]}" \
            --shard="$SHARD" --fail-fast="$FAIL_FAST" --timeout="$TIMEOUT" --summary="$GITHUB_STEP_SUMMARY" || status=$?
        fi
        case $status in
          0) verdict=pass ;;
          1) verdict=fail ;;
          *) verdict=inconclusive ;;
        esac
        echo "verdict=$verdict" >> "$GITHUB_OUTPUT"
        if [[ -f _artifacts/report.html ]]; then
          echo "report=$PWD/_artifacts/report.html" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"
    - name: Take back what root wrote
      if: always() && inputs.gate == ''
      shell: bash
      run: mkdir -p _artifacts ~/.cache ~/go && sudo chown --recursive "$USER" _artifacts ~/.cache ~/go
    # A whole run's images serve each of its shards, whose own copies would crowd them out of the cache.
    - name: Save the built images
      if: >-
        steps.images.outcome == 'success' && steps.images.outputs.cache-hit != 'true'
        && steps.images.outputs.cache-matched-key != steps.names.outputs.whole-images
      uses: actions/cache/save@v5
      with:
        path: ~/.cache/netdrill/builds
        key: ${{ steps.names.outputs.own-images }}
    - if: always()
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.names.outputs.upload }}
        path: _artifacts
        overwrite: true
        retention-days: 14
