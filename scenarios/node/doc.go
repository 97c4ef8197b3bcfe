// Package node replays trouble on a node that is not lost: its kubelet, and its path to its own pods.
package node
