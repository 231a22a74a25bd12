package roster

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// maxTitleRows is how far down the header is looked for.
const maxTitleRows = 50

// The columns that matter. Others are ignored.
const (
	ratingColumn = iota
	arrivalColumn
	partyColumn
	columns
)

var (
	headings = [columns]*regexp.Regexp{
		regexp.MustCompile(`^(?:player ?)?ratings?(?: elo| mmr| points)?$`),
		regexp.MustCompile(`^arrivals?(?: ?time)?(?: in)?(?: (s|secs?|seconds|ms|milliseconds|mins?|minutes|days|utc))?$`),
		regexp.MustCompile(`^party(?: ?id| ?name| ?code)?$`),
	}
	summaryLabel = regexp.MustCompile(`(?i)^(?:(?:grand )?totals?|sum|average|mean):?$`)
)

type header struct {
	line      int
	separator rune
	cells     []string
	// places has each column's place among the cells, or -1.
	places [columns]int
	// unit is that of an arrival which is a bare number, or zero if the header names none.
	unit time.Duration
	// known and named count the cells that matter, and those that are not empty.
	known, named int
	twice        string
}

type row struct {
	line  int
	cells [columns]string
}

func (r *reader) readTable(data []byte) {
	data, _, _ = transform.Bytes(encodings.BOMOverride(transform.Nop), data)
	if bytes.IndexByte(data, 0) >= 0 {
		r.fail(1, `this is a workbook or other binary file; save it as "CSV UTF-8"`)
		return
	}
	if !utf8.Valid(data) {
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data) // what Excel's plain "CSV" is in the West
	}
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\x1a", "").Replace(string(data))
	switch r.header = findHeader(text); {
	case r.header.known == 0:
		first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
		r.fail(1, `no column is named "rating"; the file starts with %.60q`, first)
	case r.header.twice != "":
		r.fail(r.header.line, "two columns are named %.40q; rename one", r.header.twice)
	default:
		r.readRows(text)
	}
}

// findHeader tries each separator on the first rows, and takes the row that looks most like a header.
func findHeader(text string) (best header) {
	for i, line := range strings.SplitN(text, "\n", maxTitleRows+1) {
		// Semicolons come first, so that a file of one column may have bare decimal commas.
		for _, separator := range ";\t,|" {
			cells, _ := newCSV(line, separator).Read()
			h := readHeader(cells)
			h.line, h.separator = i+1, separator
			if i < maxTitleRows && h.places[ratingColumn] >= 0 && (h.known > best.known || h.known == best.known && h.named > best.named) {
				best = h
			}
		}
	}
	return best
}

func readHeader(cells []string) header {
	h := header{cells: tidy(cells), places: [columns]int{-1, -1, -1}}
	for place, cell := range h.cells {
		if cell != "" {
			h.named++
		}
		words := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for column, heading := range headings {
			match := heading.FindStringSubmatch(strings.Join(words, " "))
			if match == nil {
				continue
			}
			if h.places[column] >= 0 {
				h.twice = cell
			}
			h.places[column] = place
			h.known++
			switch match[len(match)-1] {
			case "s", "sec", "secs", "seconds":
				h.unit = time.Second
			case "days":
				h.unit = 24 * time.Hour
			case "ms", "milliseconds":
				h.unit = time.Millisecond
			case "min", "mins", "minutes":
				h.unit = time.Minute
			}
		}
	}
	return h
}

func (r *reader) readRows(text string) {
	h := &r.header
	for range h.line {
		_, text, _ = strings.Cut(text, "\n")
	}
	table, summary := newCSV(text, h.separator), ""
	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			r.fail(h.line, "the rows below cannot be read: %v", err)
			return
		}
		line, _ := table.FieldPos(0)
		line += h.line
		// An open quote would otherwise swallow the rows below it unnoticed.
		if last := cells[len(cells)-1]; strings.Contains(strings.TrimSpace(last), "\n") && table.InputOffset() == int64(len(text)) && strings.Count(text, `"`)%2 == 1 {
			r.fail(line, "a quote is opened and never closed")
			return
		}
		cells = tidy(cells)
		row := row{line: line}
		for column, place := range h.places {
			if 0 <= place && place < len(cells) {
				row.cells[column] = cells[place]
			}
		}
		switch {
		case len(cells) == 0 || slices.EqualFunc(cells, h.cells, strings.EqualFold):
		case strings.HasPrefix(cells[0], "# ") && !readNumber(row.cells[ratingColumn]).valid():
		case len(cells) > len(h.cells):
			r.fail(line, "the row has %d cells and the header %d; put quotes around a value that holds %q", len(cells), len(h.cells), h.separator)
		case len(r.rows)+len(r.problems) == MaxPlayers:
			r.fail(line, "the file has more than the limit of %d rows", MaxPlayers)
			return
		default:
			r.rows, summary = append(r.rows, row), summaryLabel.FindString(cells[0])
		}
	}
	if summary != "" {
		last := len(r.rows) - 1
		r.note(r.rows[last].line, "the row %q is left out, as it is no player", summary)
		r.rows = r.rows[:last]
	}
}

func newCSV(text string, separator rune) *csv.Reader {
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.FieldsPerRecord, table.LazyQuotes, table.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return table
}

// tidy makes wide digits and special spaces plain, trims each cell, and drops empty ones from the end.
func tidy(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(norm.NFKC.String(cell))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
