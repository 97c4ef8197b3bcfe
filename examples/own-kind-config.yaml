# yaml-language-server: $schema=../clusters/profile.schema.json
# The default profile on a kind config that you already have. validate says what netdrill must override.
#
#   netdrill validate examples/own-kind-config.yaml
name: own-kind-config
extends: flannel-iptables
kindConfig: own-kind-config/kind.yaml
