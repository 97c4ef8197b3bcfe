# yaml-language-server: $schema=../clusters/profile.schema.json
# kube-proxy from your own chart, in its own namespace, beside the pod network of own-cni.yaml.
#
#   netdrill run --profile examples/own-proxy.yaml --headline
name: own-proxy
extends: flannel-iptables
kubeProxy:
  daemonSet: networking/proxy
cni:
  name: flannel
  namespace: networking
  chart: own-proxy/chart
  valuesFiles: [own-proxy/values.yaml]
  manifests: [own-cni/routed-flannel.yaml]
