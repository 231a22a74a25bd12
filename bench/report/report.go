// Package report collects what a benchmark measured and prints it.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// Report prints tables as they are measured and keeps the named figures for the end.
type Report struct {
	out     io.Writer
	figures map[string]float64
	ratios  [][]string
}

// New returns a report that prints to out.
func New(out io.Writer) *Report {
	return &Report{out: out, figures: map[string]float64{}}
}

// Table prints a titled table whose first row is its header.
func (r *Report) Table(title string, rows ...[]string) {
	_, _ = fmt.Fprintf(r.out, "\n%s\n", title)
	w := tabwriter.NewWriter(r.out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
	_ = w.Flush()
}

// Figure keeps a measurement for the JSON line.
func (r *Report) Figure(name string, value float64) { r.figures[name] = value }

// Ratio keeps ours divided by theirs, beside the most that it should be.
func (r *Report) Ratio(name string, ours, theirs, atMost float64) {
	ratio, verdict := ours/theirs, "missed"
	if ratio <= atMost {
		verdict = "met"
	}
	r.Figure(name, ratio)
	r.ratios = append(r.ratios, []string{name, fmt.Sprintf("%.3f", ratio), fmt.Sprint(atMost), verdict})
}

// Finish prints the ratios and, if asked, every figure as one flat JSON object.
func (r *Report) Finish(asJSON bool) error {
	if len(r.ratios) > 0 {
		r.Table("Ratios", append([][]string{{"name", "measured", "at most", ""}}, r.ratios...)...)
	}
	if !asJSON {
		return nil
	}
	return json.NewEncoder(r.out).Encode(r.figures)
}
