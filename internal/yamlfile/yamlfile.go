// Package yamlfile reads the YAML that users write, and says at which line it is wrong.
package yamlfile

import (
	"fmt"
	"io"
	"os"
)

// MaxSize is the most that a file may hold.
const MaxSize = 1 << 20

// Read returns a file's text. what is "a profile", or the like.
func Read(name, what string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s: %s may not be larger than 1 MiB", name, what)
	}
	return text, err
}
