package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

// plot draws each of a table's columns as a line, against the cluster's size. Sizes are on a logarithmic scale, and values start at zero.
type plot struct {
	Lines         []line
	Sizes, Values []plotTick
}

type line struct {
	Name, Colour string
	Dots         []dot
}

// dot is placed in percent, from the top left.
type dot struct {
	X, Y float64
	Text string
}

type plotTick struct {
	At    float64
	Label string
}

// Segments returns each dot but the last, with the next.
func (l line) Segments() (pairs [][2]dot) {
	for i := 1; i < len(l.Dots); i++ {
		pairs = append(pairs, [2]dot{l.Dots[i-1], l.Dots[i]})
	}
	return pairs
}

// newPlot returns nil for a table that has no points.
func newPlot(r *report.Run, table report.ObservationTable) *plot {
	var cells []history.Observation
	var sizes []int
	top := 0.0
	for _, s := range r.Scenarios {
		for _, o := range s.Observations {
			if o.Table == table.Title && o.Point != nil && o.Point.Size > 0 {
				cells = append(cells, o)
				sizes = append(sizes, o.Point.Size)
				top = max(top, o.Point.Value)
			}
		}
	}
	if len(cells) == 0 {
		return nil
	}
	slices.SortStableFunc(cells, func(a, b history.Observation) int { return cmp.Compare(a.Point.Size, b.Point.Size) })
	slices.Sort(sizes)
	least := float64(sizes[0])
	x := func(size int) float64 {
		return share(math.Log(float64(size)/least), math.Log(float64(slices.Max(sizes))/least))
	}
	top = roundUp(top)

	p := &plot{}
	for _, size := range slices.Compact(slices.Clone(sizes)) {
		p.Sizes = append(p.Sizes, plotTick{x(size), fmt.Sprint(size)})
	}
	for _, value := range []float64{0, top / 2, top} {
		p.Values = append(p.Values, plotTick{100 - share(value, top), fmt.Sprintf("%g", float32(value))})
	}
	for i, column := range table.Columns {
		l := line{Name: column, Colour: seriesColour(i)}
		for _, o := range cells {
			if o.Column == column {
				l.Dots = append(l.Dots, dot{x(o.Point.Size), 100 - share(o.Point.Value, top), o.Text})
			}
		}
		p.Lines = append(p.Lines, l)
	}
	return p
}

// roundUp returns the next number that has one significant digit.
func roundUp(value float64) float64 {
	if value <= 0 {
		return 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	return math.Ceil(value/unit) * unit
}
