apiVersion: v2
name: netdrill-monitor
description: A changing canary, checked from every node, that finds a service proxy which has stopped following Services.
type: application
version: 1.0.0
kubeVersion: ">=1.30.0-0"
