// Package baddays holds tests that interrupt, kill and starve real runs. `make test-bad-days` runs them.
package baddays
