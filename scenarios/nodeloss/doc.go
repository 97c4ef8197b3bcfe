// Package nodeloss replays the loss of a node.
package nodeloss
