// Package stock holds tests that run netdrill as most people do: from a release archive, as an ordinary user without Go,
// on images from a registry. `make test-archive` runs them on this machine's kernel, and `make test-stock` on Debian's.
package stock
