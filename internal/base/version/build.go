package version

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"sync"
)

// Build returns what tells this netdrill from any other: its version and, where that names no one commit, a digest of
// the program.
var Build = sync.OnceValues(func() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return build(Own(), program)
})

func build(version, program string) (string, error) {
	if version != unknown && !strings.HasSuffix(version, "+dirty") {
		return version, nil
	}
	content, err := os.ReadFile(program)
	if err != nil {
		return "", fmt.Errorf("identify this build of netdrill: %w", err)
	}
	return fmt.Sprintf("%s (build %.6x)", version, sha256.Sum256(content)), nil
}
