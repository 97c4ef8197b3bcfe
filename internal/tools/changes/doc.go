// Package changes holds only tests, which run during, upgrade and scale on real clusters. `make test-changes` runs them.
package changes
