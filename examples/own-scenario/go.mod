// In your own module, `go mod tidy` adds netdrill here. In this checkout, go.work stands in for that.
module example.com/own-scenario

go 1.26.0
