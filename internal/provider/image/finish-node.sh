# Turns a Debian system that holds kind's files and the Kubernetes programs into a kind node.
set -euo pipefail
version=$1 pause_image=$2

chown -R 0:0 /kind /opt/cni /usr/local/bin /etc/systemd /etc/containerd
chmod 755 /usr/local/bin/* /kind/bin/*
printf %s "$version" > /kind/version
mkdir -p /etc/kubernetes/manifests
ln -sf /lib/systemd/systemd /sbin/init

# A node needs none of the services that Debian enables, and must keep off the host's kernel log and binfmt table.
rm -f /etc/systemd/system/*.wants/* /lib/systemd/system/{multi-user,local-fs,basic}.target.wants/* \
  /lib/systemd/system/sysinit.target.wants/systemd-tmpfiles-setup.service
echo ReadKMsg=no >> /etc/systemd/journald.conf
systemctl mask systemd-binfmt.service
systemctl enable containerd.service kubelet.service undo-mount-hacks.service

sed -i "s|sandbox_image = .*|sandbox_image = \"$pause_image\"|" /etc/containerd/config.toml
ctr oci spec |
  jq 'del(.process.rlimits) | .hooks.createContainer += [{path: "/kind/bin/mount-product-files.sh"}]' \
    > /etc/containerd/cri-base.json

containerd > /dev/null 2>&1 &
timeout 60 sh -c 'until ctr version > /dev/null 2>&1; do sleep 0.2; done'
ctr --namespace k8s.io images import --no-unpack --local --label io.cri-containerd.pinned=pinned /kind/images.tar
kill $! && wait
rm /kind/images.tar
