// Package roster reads a list of players from a CSV file, as spreadsheets save it.
// Where a value can be read in two ways, it says which it took, or stops.
package roster

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
)

const (
	// MaxPlayers is about as many rows as a spreadsheet holds.
	MaxPlayers = 1 << 20
	maxBytes   = 256 << 20
	// maxProblems is how many bad rows are named.
	maxProblems = 10
)

// Player is one row.
type Player struct {
	Line   int
	Rating float64
	// Arrival counts from the earliest in the file.
	Arrival time.Duration
	// Party is empty for a player who queues alone.
	Party string
}

// Roster is a file's players, in its order.
type Roster struct {
	Players []Player
	// Timed reports whether the file gives arrivals.
	Timed bool
	// Notes say how doubtful values were read.
	Notes []string
}

// Options help with numbers such as 1.500, where nothing else in the file shows the decimal mark.
type Options struct {
	// Decimal is the mark, if the user named it.
	Decimal Mark
	// Typical is a rating on the queue's scale.
	Typical float64
}

// Read reads a file. Its errors and notes start with name and a line.
func Read(name string, from io.Reader, o Options) (*Roster, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB; remove the columns that are not needed", name, maxBytes>>20)
	}
	r := reader{name: name}
	if r.readTable(data); len(r.problems) == 0 && len(r.rows) == 0 {
		return nil, fmt.Errorf("%s has no players below its header", name)
	}
	players := make([]Player, len(r.rows))
	mark := o.Decimal
	if mark == "" {
		mark = r.decimalMark(o.Typical)
	}
	for i, row := range r.rows {
		players[i] = Player{Line: row.line, Rating: r.rating(row, mark), Party: partyOf(row.cells[partyColumn])}
	}
	timed := slices.ContainsFunc(r.rows, func(row row) bool { return row.cells[arrivalColumn] != "" })
	if timed {
		r.readArrivals(players, mark)
	}
	if len(r.problems) > 0 {
		return nil, r.failure()
	}
	return &Roster{Players: players, Timed: timed, Notes: r.notes}, nil
}

type reader struct {
	name     string
	header   header
	rows     []row
	notes    []string
	problems []problem
}

type problem struct {
	line   int
	format string
	args   []any
}

func (r *reader) fail(line int, format string, args ...any) {
	r.problems = append(r.problems, problem{line, format, args})
}

func (r *reader) note(line int, format string, args ...any) {
	r.notes = append(r.notes, r.locate(problem{line, format, args}))
}

func (r *reader) locate(p problem) string {
	return fmt.Sprintf("%s, line %d: %s", r.name, p.line, fmt.Sprintf(p.format, p.args...))
}

func (r *reader) failure() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return a.line - b.line })
	var lines []string
	for _, p := range r.problems[:min(len(r.problems), maxProblems)] {
		lines = append(lines, r.locate(p))
	}
	if more := len(r.problems) - maxProblems; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (r *reader) rating(row row, mark Mark) float64 {
	cell := row.cells[ratingColumn]
	rating, err := readNumber(cell).value(mark)
	switch {
	case cell == "":
		r.fail(row.line, "the rating is empty; fill it in, or remove the row")
	case err != nil:
		r.fail(row.line, "the rating %.40q %v", cell, err)
	case math.Abs(rating) > config.MaxRating:
		r.fail(row.line, "the rating %.40q is beyond the limit of ±%d", cell, config.MaxRating)
	}
	return rating
}

// partyOf folds letter case, a closing full stop, and the ways of writing that there is no party.
func partyOf(cell string) string {
	switch party := strings.ToLower(strings.TrimSuffix(cell, ".")); party {
	case "-", "–", "—", "none", "solo", "null", "nan", "na", "n/a", "#n/a", `\n`:
		return ""
	default:
		return party
	}
}
