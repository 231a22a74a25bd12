package tune

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The plot's edges within a chart of 520 by 280.
const plotLeft, plotRight, plotTop, plotBottom = 52.0, 504.0, 12.0, 234.0

// chart is geometry for the page's template to draw.
type chart struct {
	Title, Caption, Across string
	Legend                 []series
	Rows, Columns          []tick
	Bars                   []bar
	Lines                  []line
}

// series is one colour of a chart. Class names that colour in the page's style.
type series struct {
	Name, Class string
	value       func(*cohort) float64
}

type tick struct {
	At    float64
	Label string
}

type bar struct {
	X, Y, Width, Height float64
	Class, Tip          string
}

type line struct{ Class, Points string }

// axis maps values from zero up to a round top onto pixels.
func axis(most, from, to float64, unit string) (place func(float64) float64, top float64, ticks []tick) {
	if !(most > 0) {
		most = 1
	}
	step := roundStep(most / 6)
	steps := math.Ceil(most / step)
	place = func(value float64) float64 { return from + (to-from)*value/(steps*step) }
	for i := range int(steps) + 1 {
		value := float64(i) * step
		ticks = append(ticks, tick{place(value), fmt.Sprintf("%.7g%s", value, unit)})
	}
	return place, steps * step, ticks
}

// withBars draws a bar for each band. Each series is drawn in front of the one before, which must be at least as tall.
func (c chart) withBars(bands []*cohort, unit string, tip func(*cohort) string) chart {
	var most float64
	for _, band := range bands {
		if value := c.Legend[0].value(band); value > most {
			most = value
		}
	}
	y, _, rows := axis(most, plotBottom, plotTop, unit)
	width := (plotRight - plotLeft) / float64(len(bands))
	for i, band := range bands {
		x := plotLeft + float64(i)*width
		if i > 0 && (len(bands) <= 11 || i%2 == 1) || len(bands) == 1 {
			c.Columns = append(c.Columns, tick{x, fmt.Sprintf("%.7g", band.from)})
		}
		for _, s := range c.Legend {
			if value := s.value(band); value > 0 {
				c.Bars = append(c.Bars, bar{x + 2, y(value), width - 4, plotBottom - y(value), s.Class, band.name + ": " + tip(band)})
			}
		}
	}
	c.Rows, c.Across = rows, "Rating"
	return c
}

// withCurves draws, for each cohort, the share of its players whose value is at most so much.
func (c chart) withCurves(cohorts []*cohort, unit string, of func(*cohort) (sorted []float64, among int)) chart {
	const samples = 226 // every other pixel
	var most float64
	for _, cohort := range cohorts {
		if sorted, _ := of(cohort); len(sorted) > 0 {
			most = max(most, percentile(sorted, 99))
		}
	}
	x, top, columns := axis(most, plotLeft, plotRight, unit)
	y, _, rows := axis(100, plotBottom, plotTop, "%")
	for i, cohort := range cohorts {
		sorted, among := of(cohort)
		var points strings.Builder
		for sample := range samples + 1 {
			value := top * float64(sample) / samples
			within, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
			fmt.Fprintf(&points, "%.1f,%.1f ", x(value), y(100*float64(within)/float64(max(among, 1))))
		}
		class := fmt.Sprint("window", i)
		c.Legend, c.Lines = append(c.Legend, series{Name: cohort.name, Class: class}), append(c.Lines, line{class, points.String()})
	}
	c.Rows, c.Columns = rows, columns
	return c
}
