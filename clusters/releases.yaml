# The Kubernetes releases that netdrill is pinned to, one entry for each minor version.
# An official node image exists only for the patch releases that kind has published.
- minor: "1.37"
  built: v1.37.2 # components/kubernetes-v1.37.2.mod
  etcd: v3.7 # components/etcd-v3.7.mod
  official: v1.37.0
  officialImage: kindest/node:v1.37.0@sha256:a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5
