# yaml-language-server: $schema=../clusters/profile.schema.json
# A pod network from your own manifests: here flannel with plain routes, and the ptp plugin in place of a bridge.
#
#   make matrix PROFILE=examples/own-cni.yaml HEADLINE=1
name: own-cni
extends: flannel-iptables
cni:
  # Naming a built-in CNI brings its image. For another, list its images instead: images: [my-cni:dev]
  name: flannel
  manifests: [own-cni/routed-flannel.yaml]
