// Package proxy replays what can happen to a service proxy that is not wedged.
package proxy
