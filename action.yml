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
  headline:
    description: Whether to run only the headline scenarios.
    default: "false"
  images:
    description: auto, official or built.
    default: auto
  name:
    description: The name under which the reports are uploaded. Each job of a workflow needs its own.
    default: netdrill

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with: {go-version: stable, cache: false}
    - id: build
      name: Build netdrill
      shell: bash
      run: |
        # Another repository gets this one without .git, in a folder named after the ref. A gate needs the version.
        release=$(basename "$GITHUB_ACTION_PATH" | grep -Ex 'v[0-9]+\.[0-9]+\.[0-9]+' || true)
        go build -C "$GITHUB_ACTION_PATH" -ldflags "-X github.com/netdrill/netdrill/internal/base/version.release=$release" -o "$RUNNER_TEMP/netdrill" ./cmd/netdrill
        echo "pins=$(cd "$GITHUB_ACTION_PATH" && cat clusters/components/* internal/provider/image/*.* | sha256sum | head -c 16)" >> "$GITHUB_OUTPUT"
    - name: Cache the built images
      if: inputs.images != 'official'
      uses: actions/cache@v5
      with:
        path: ~/.cache/netdrill/builds
        key: netdrill-${{ inputs.kubernetes }}-${{ steps.build.outputs.pins }}-${{ inputs.name }}-${{ inputs.headline }}
        restore-keys: netdrill-${{ inputs.kubernetes }}-${{ steps.build.outputs.pins }}-
    - name: Prepare the kernel
      shell: bash
      run: |
        sudo modprobe --all br_netfilter ip_vs ip_vs_rr
        sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288
    # As root, so that netdrill can install what building images needs.
    - name: Run the scenarios
      shell: bash
      env:
        PROFILE: ${{ inputs.profile }}
        K8S: ${{ inputs.kubernetes }}
        FOCUS: ${{ inputs.focus }}
        HEADLINE: ${{ inputs.headline }}
        IMAGES: ${{ inputs.images }}
      run: >-
        sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" "$RUNNER_TEMP/netdrill" matrix
        --profile="$PROFILE" --k8s="$K8S" --focus="$FOCUS" --headline="$HEADLINE" --images="$IMAGES" --summary="$GITHUB_STEP_SUMMARY"
    - name: Take back what root wrote
      if: always()
      shell: bash
      run: mkdir -p _artifacts ~/.cache ~/go && sudo chown --recursive "$USER" _artifacts ~/.cache ~/go
    - if: always()
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}
        path: _artifacts
        overwrite: true
        retention-days: 14
