// Package wedge replays a service proxy that is running, but has stopped updating its rules.
package wedge
