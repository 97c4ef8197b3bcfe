// Package affinity replays clients that must come back to the same pod.
package affinity
