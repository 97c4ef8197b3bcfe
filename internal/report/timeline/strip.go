package timeline

import (
	"fmt"
	"strings"
)

// Columns is how finely the axis is divided for probes.
const Columns = 500

// Strip records in which columns some probes started. However many there are, a single one still shows.
type Strip struct {
	Count int

	filled [Columns]bool
}

func (s *Strip) add(fraction float64) { s.addSpan(fraction, fraction, 1) }

func (s *Strip) addSpan(from, until float64, probes int) {
	s.Count += probes
	for i := column(from); i <= column(until); i++ {
		s.filled[i] = true
	}
}

func column(fraction float64) int { return min(max(int(fraction*Columns), 0), Columns-1) }

// Path returns the filled columns as the dashes of an SVG path along y = 1.
func (s *Strip) Path() string {
	var path strings.Builder
	path.WriteString("M0 1")
	for column, pen := 0, 0; column < Columns; column++ {
		start := column
		for column < Columns && s.filled[column] {
			column++
		}
		if column > start {
			fmt.Fprintf(&path, "m%d 0h%d", start-pen, column-start)
			pen = column
		}
	}
	return path.String()
}
