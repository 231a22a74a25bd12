package roster

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * 60 * 60.0
	// maxSpan is ten years in seconds. More is a slip, such as seconds among Unix times.
	maxSpan = 3653 * day
	// firstUnixMillis is 1973 in milliseconds, and the year 5138 in seconds.
	firstUnixMillis = 1e11
)

// The forms of an arrival. A file keeps to one.
const (
	asSeconds = "a number of seconds"
	asClock   = "a time of day"
	asDate    = "a date and time"
)

var (
	clockPattern = regexp.MustCompile(`^(?:(.*?\d\.?)(?:T|,? +(?:AT )?))?(\d{1,4}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)? ?(?:([AP])\.?M\.?)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?(?: UTC)?$`)
	dateMarks    = strings.NewReplacer("/", " ", ".", " ", "-", " ", ",", " ")
	plainDates   = []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "Mon 2 Jan 2006", "Monday January 2 2006", "Monday 2 January 2006"}
	dayFirst     = append([]string{"2 1 2006", "2 1 06"}, plainDates...)
	monthFirst   = append([]string{"1 2 2006", "1 2 06"}, plainDates...)

	errNoArrival = errors.New("is neither seconds, such as 90, nor a time, such as 18:30:05 or 2026-03-14 18:30:05")
)

// readArrivals reads dates with the day first and with the month first, and keeps what fits every row.
func (r *reader) readArrivals(players []Player, mark Mark) {
	seconds, form, problems := r.arrivals(mark, dayFirst)
	if form == asDate {
		other, _, otherProblems := r.arrivals(mark, monthFirst)
		if len(otherProblems) < len(problems) {
			seconds, problems = other, otherProblems
		} else if len(otherProblems) == 0 {
			problems = r.compareOrders(seconds, other)
		}
	}
	if r.problems = append(r.problems, problems...); len(problems) > 0 {
		return
	}
	if form == asClock {
		r.passMidnight(seconds)
	}
	first := slices.Min(seconds)
	if r.header.unit == 0 && form == asSeconds && likeSerialDates(seconds) {
		r.fail(r.rows[0].line, `the arrival %.40q may be a spreadsheet's count of days; name the column "arrival days" or "arrival seconds"`, r.rows[0].cells[arrivalColumn])
	}
	for i, at := range seconds {
		if at-first > maxSpan {
			r.fail(r.rows[i].line, "the arrival %.40q is more than ten years after the one on line %d", r.rows[i].cells[arrivalColumn], r.rows[slices.Index(seconds, first)].line)
			return
		}
		players[i].Arrival = time.Duration((at - first) * float64(time.Second)).Round(time.Millisecond)
	}
}

func (r *reader) arrivals(mark Mark, layouts []string) (seconds []float64, form string, problems []problem) {
	var firstLine int
	for _, row := range r.rows {
		cell := row.cells[arrivalColumn]
		at, itsForm, err := readArrival(cell, mark, cmp.Or(r.header.unit, time.Second), layouts)
		if form == "" && err == nil {
			form, firstLine = itsForm, row.line
		}
		switch {
		case cell == "":
			problems = append(problems, problem{row.line, "the arrival is empty, and other rows have one", nil})
		case err != nil:
			problems = append(problems, problem{row.line, "the arrival %.40q %v", []any{cell, err}})
		case itsForm != form:
			problems = append(problems, problem{row.line, "the arrival %.40q is %s, and the one on line %d is %s; use one form", []any{cell, itsForm, firstLine, form}})
		}
		if seconds = append(seconds, at); form == "" && itsForm == asDate {
			form, firstLine = asDate, row.line // the other order may read it
		}
	}
	return seconds, form, problems
}

// compareOrders lets a doubt about the order of day and month pass if the arrivals are as far apart either way.
func (r *reader) compareOrders(one, other []float64) []problem {
	for i, row := range r.rows {
		if apart := (one[i] - one[0]) - (other[i] - other[0]); apart < -1 || apart > 1 {
			return []problem{{row.line, "the arrival %.40q may have the day or the month first; write dates as 2026-03-14", []any{row.cells[arrivalColumn]}}}
		}
	}
	return nil
}

// likeSerialDates reports whether the values could be a year or less of this century, as a spreadsheet numbers it.
func likeSerialDates(values []float64) bool {
	first, last := slices.Min(values), slices.Max(values)
	return first >= 36_526 && last < 73_051 && last-first <= 366 && slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
}

// passMidnight moves the small hours to the next day, if half a day without arrivals follows them.
func (r *reader) passMidnight(seconds []float64) {
	sorted := slices.Sorted(slices.Values(seconds))
	for i := 1; i < len(sorted) && sorted[len(sorted)-1] < day; i++ {
		if sorted[i]-sorted[i-1] <= day/2 {
			continue
		}
		early := r.rows[slices.Index(seconds, sorted[0])]
		r.note(early.line, "%q is read as after midnight, on the next day", early.cells[arrivalColumn])
		for j, at := range seconds {
			if at < sorted[i] {
				seconds[j] += day
			}
		}
	}
}

func readArrival(cell string, mark Mark, unit time.Duration, layouts []string) (seconds float64, form string, err error) {
	if n := readNumber(cell); n.valid() {
		value, err := n.value(mark)
		if value >= firstUnixMillis {
			unit = time.Millisecond
		}
		return value * unit.Seconds(), asSeconds, err
	}
	if d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(cell, " ", ""))); err == nil {
		return d.Seconds(), asSeconds, nil
	}
	parts := clockPattern.FindStringSubmatch(strings.ToUpper(cell))
	if parts == nil {
		return 0, "", errNoArrival
	}
	value := func(part int) float64 {
		v, _ := strconv.ParseFloat(strings.Replace(parts[part], ",", ".", 1), 64) // a missing part is zero
		return v
	}
	date, half := parts[1], parts[6]
	hours, minutes, secs := value(2), value(3), value(4)+value(5)
	if parts[4] == "" && parts[5] != "" { // a spreadsheet's mm:ss.0
		hours, minutes, secs = 0, hours, minutes+secs
	}
	if half != "" && hours > 12 || date != "" && hours > 24 {
		return 0, "", errNoArrival
	}
	if half != "" && hours == 12 {
		hours = 0
	}
	if half == "P" {
		hours += 12
	}
	zone := value(7)*3600 + value(8)*60
	if strings.HasPrefix(parts[7], "-") {
		zone = value(7)*3600 - value(8)*60
	}
	if seconds = hours*3600 + minutes*60 + secs - zone; date == "" {
		return seconds, asClock, nil
	}
	date = strings.Join(strings.Fields(dateMarks.Replace(date)), " ")
	for _, layout := range layouts {
		if midnight, err := time.Parse(layout, date); err == nil {
			return float64(midnight.Unix()) + seconds, asDate, nil
		}
	}
	return 0, asDate, errNoArrival
}
