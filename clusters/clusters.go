// Package clusters embeds the built-in profiles, the CNI definitions and the pinned component versions.
package clusters

import "embed"

// Files holds profiles/, cni/, components/, releases.yaml and matrix.yaml.
//
//go:embed profiles cni components releases.yaml matrix.yaml
var Files embed.FS
