package cli

import (
	"io"
	"os"
	"regexp"

	"golang.org/x/term"
)

// forTerminal colours verdicts on a terminal, unless the user has said not to. Elsewhere output stays plain.
func forTerminal(out io.Writer) io.Writer {
	file, isFile := out.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return out
	}
	return coloured{out}
}

// coloured works on text that is already aligned, as an escape code has no width.
type coloured struct{ out io.Writer }

var (
	colours       = map[string]string{"PASS": "32", "FAIL": "1;31", "SLOWER": "1;31", "BROKEN": "1;31", "INCONCLUSIVE": "1;33", "MISSING": "1;33", "KNOWN-DEVIATION": "35"}
	upperCaseWord = regexp.MustCompile(`\b[A-Z][A-Z-]+\b`)
)

func (c coloured) Write(text []byte) (int, error) {
	_, err := io.WriteString(c.out, upperCaseWord.ReplaceAllStringFunc(string(text), func(word string) string {
		if colour, known := colours[word]; known {
			return "\x1b[" + colour + "m" + word + "\x1b[0m"
		}
		return word
	}))
	if err != nil {
		return 0, err
	}
	return len(text), nil
}
