// Command own-scenario is netdrill with one more scenario. It has all of netdrill's commands and flags.
package main

import (
	"os"

	"github.com/netdrill/netdrill/suites"
)

func main() { os.Exit(suites.Main()) }
