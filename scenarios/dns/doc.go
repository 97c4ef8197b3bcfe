// Package dns replays reaching one particular pod by its name.
package dns
