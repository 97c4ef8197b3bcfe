// Package netdrill holds the source of the monitor's controller, so that an installed netdrill can compile it.
package netdrill

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum cmd/netdrill-controller internal/monitor/controller internal/monitor/health internal/monitor/round
//go:embed framework/check/*.go framework/history/*.go framework/model/*.go framework/probe/codec fixtures/agent/wire
//go:embed internal/base/atomicfile internal/base/jsonsize
var controllerSource embed.FS

// ControllerSource returns a module that has the monitor's controller, and all of netdrill that it imports.
func ControllerSource() fs.FS { return controllerSource }
