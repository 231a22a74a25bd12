package roster

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Mark is a decimal mark. The other of the two groups thousands.
type Mark string

// The marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

var (
	withPoint = regexp.MustCompile(`^[+-]?(?:\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?(?:[eE][+-]?\d+)?$`)
	swapMarks = strings.NewReplacer(",", ".", ".", ",")
	ungroup   = strings.NewReplacer(",", "", " ", "", "'", "")
	plainSign = strings.NewReplacer("−", "-", "–", "-", "’", "'")

	errNoNumber  = errors.New("is not a number")
	errAmbiguous = errors.New("can be read in two ways; pass --decimal point or --decimal comma")
)

// number is a cell's value under each mark, or NaN where that mark cannot read it.
type number struct{ point, comma float64 }

func readNumber(cell string) number {
	// A leading apostrophe is how a spreadsheet keeps a number as text.
	cell = plainSign.Replace(strings.TrimPrefix(cell, "'"))
	return number{readWithPoint(cell), readWithPoint(swapMarks.Replace(cell))}
}

func readWithPoint(cell string) float64 {
	if withPoint.MatchString(cell) {
		if value, err := strconv.ParseFloat(ungroup.Replace(cell), 64); err == nil {
			return value
		}
	}
	return math.NaN()
}

func (n number) valid() bool { return !math.IsNaN(n.point) || !math.IsNaN(n.comma) }

func (n number) ambiguous() bool { return math.Abs(n.point-n.comma) > 0 }

// value needs the mark only if the number is ambiguous.
func (n number) value(mark Mark) (float64, error) {
	switch {
	case !n.valid():
		return 0, errNoNumber
	case !n.ambiguous() && math.IsNaN(n.point), n.ambiguous() && mark == Comma:
		return n.comma, nil
	case n.ambiguous() && mark != Point:
		return 0, errAmbiguous
	}
	return n.point, nil
}

// decimalMark goes by the numbers that only one mark can read, then by the queue's scale, then by the separator.
func (r *reader) decimalMark(typical float64) Mark {
	var points, commas bool
	var doubtful *row
	for i, row := range r.rows {
		for _, column := range []int{ratingColumn, arrivalColumn} {
			n := readNumber(row.cells[column])
			points = points || n.valid() && math.IsNaN(n.comma)
			commas = commas || n.valid() && math.IsNaN(n.point)
			if doubtful == nil && column == ratingColumn && n.ambiguous() {
				doubtful = &r.rows[i]
			}
		}
	}
	switch {
	case points && !commas:
		return Point
	case commas && !points:
		return Comma
	case doubtful != nil && typical != 0:
		cell := doubtful.cells[ratingColumn]
		n, mark := readNumber(cell), Point
		if math.Abs(math.Log(math.Abs(n.comma/typical))) < math.Abs(math.Log(math.Abs(n.point/typical))) {
			mark = Comma
		}
		value, _ := n.value(mark)
		r.note(doubtful.line, "%q is read as %v, which suits the queue's ratings; --decimal overrides that", cell, value)
		return mark
	case r.header.separator == ',' && !commas:
		return Point
	}
	return ""
}
