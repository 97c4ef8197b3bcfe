#!/bin/bash
# Keeps a node, and the containers in it, from changing the settings of the kernel that they share with the host,
# and from sending look-ups out through the engine.
# Every mount is made in the node's or the container's own mount namespace, and ends with it.
set -euo pipefail

# kubelet does not start unless it can set these.
kubelet_settings=(
  kernel/panic kernel/panic_on_oops kernel/keys/root_maxbytes kernel/keys/root_maxkeys
  vm/overcommit_memory vm/panic_on_oom
)

# Every network namespace has these, yet they are the whole machine's, and some kernels let any of them write.
shared_netfilter_settings=(nf_conntrack_buckets nf_conntrack_expect_max nf_conntrack_max nf_hooks_lwtunnel)

resolver_filter=/etc/netdrill-resolver.nft

# protect leaves only the network namespace's own settings writable, below a root directory.
protect() {
  local root=$1 setting
  mount --bind "$root/proc/sys" "$root/proc/sys"
  mount --bind "$root/proc/sys/net" "$root/proc/sys/net"
  mount --options remount,bind,ro "$root/proc/sys"
  mount --options remount,bind,ro "$root/sys"
  for setting in "${shared_netfilter_settings[@]/#/$root/proc/sys/net/netfilter/}"; do
    if [[ -e $setting ]]; then
      mount --options bind,ro "$setting" "$setting"
    fi
  done
}

# install_hook has containerd call this script for each container, as a privileged one gets a writable /proc of its own.
install_hook() {
  local file=/etc/containerd/cri-base.json spec
  spec=$(jq --arg path "$0" '.hooks.createContainer += [{path: $path, args: [$path, "container"]}]' "$file")
  echo "$spec" > "$file"
}

# start_node runs before the image's own entrypoint, as systemd changes settings before it starts any unit.
start_node() {
  local setting copy
  protect ""
  for setting in "${kubelet_settings[@]}"; do
    copy=/run/netdrill-settings/$setting
    mkdir --parents "${copy%/*}"
    cat "/proc/sys/$setting" > "$copy"
    mount --bind "$copy" "/proc/sys/$setting"
  done
  nft --file "$resolver_filter"
  # These are the node's copies of what a kind config would have mounted from the host.
  if [[ -e /netdrill-files/$HOSTNAME.tar ]]; then
    tar --extract --overwrite --touch --directory / --file "/netdrill-files/$HOSTNAME.tar"
  fi
  exec "$@"
}

# start_container is an OCI hook: it gets the container's state as its input, and no environment.
start_container() {
  export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  local bundle protected
  bundle=$(jq --raw-output .bundle)
  protected=$(jq 'any(.linux.readonlyPaths[]?; . == "/proc/sys")' "$bundle/config.json")
  if [[ $protected == false ]]; then
    protect "$bundle/rootfs"
  fi
}

case $1 in
  install)
    install_hook
    printf %s "$2" > "$resolver_filter"
    ;;
  node) start_node "${@:2}" ;;
  container) start_container ;;
esac
