package wire

import _ "embed"

// Source is wire.go, which the agent is built with.
//
//go:embed wire.go
var Source string
