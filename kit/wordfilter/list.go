package wordfilter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxListBytes holds millions of entries, and stops a wrong path from filling the memory.
const maxListBytes = 64 << 20

// maxPhraseWords tells a list of one phrase from a list separated by spaces.
const maxPhraseWords = 12

// separators part the entries of one line.
const separators = ",|;\t，｜；、"

var (
	jsonArray     = regexp.MustCompile(`^\[\s*(["'\[\]{]|$|(-?[\d.]+|null|true|false)\s*[,\]])`)
	jsonObject    = regexp.MustCompile(`^\{\s*["}]`)
	markup        = regexp.MustCompile(`^<(?i:!doctype|\?xml|html|[a-z]+>\s*<)`)
	trailingComma = regexp.MustCompile(`,(\s*\])$`)
	sourceCode    = regexp.MustCompile(`^[^\n"']*(=|export default)\s*(\[\]string\{|[\[({])\s*["']`)
	bracketed     = regexp.MustCompile(`^(\\b)?[(\[{][^()\[\]{}]*[,|][^()\[\]{}]*[)\]}](\\b)?$`)
	numbered      = regexp.MustCompile(`^1[.)]\s*\pL.*\n\s*2[.)]\s*\pL`)
	// pipeAsLetter is a word with a pipe for its i or l, which leaves one side too short to be an entry.
	pipeAsLetter = regexp.MustCompile(`^([a-zA-Z]{1,2}\|+[a-zA-Z ]+|[a-zA-Z ]+\|+[a-zA-Z]{1,2})$`)
	// A comment's line is kept, empty, so that errors count lines as an editor does.
	commentLine = regexp.MustCompile("(?m)^[ \t]*(#+([ \t].*)?|//.*|```.*)$")
	columnTitle = regexp.MustCompile(`^(?i:id|words?|terms?|text|keywords?|敏感词|关键词)$`)
)

// ReadFile returns the entries of the list in a file. See [Parse].
func ReadFile(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("word list: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxListBytes+1))
	if err != nil {
		return nil, fmt.Errorf("word list: %w", err)
	}
	entries, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("word list %s: %w", path, err)
	}
	return entries, nil
}

// Parse returns a list's entries, in order and without duplicates. The list is
// a JSON array of strings, or text whose entries are separated by line ends,
// commas or pipes, in UTF-8, UTF-16 or GB18030. Anything else is an error that
// names the cause.
func Parse(data []byte) ([]string, error) {
	if len(data) > maxListBytes {
		return nil, fmt.Errorf("the list is over the limit of %d MiB", maxListBytes>>20)
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	text = commentLine.ReplaceAllString(text, "")
	var entries []string
	switch start := trim(text); {
	case jsonArray.MatchString(start):
		entries, err = parseJSON(text)
	case jsonObject.MatchString(start):
		err = errors.New(`the file is a JSON object; a JSON list is an array of strings, such as ["one", "two"]`)
	case markup.MatchString(start):
		err = errors.New("the file is HTML or XML; download the raw list, or write one entry on each line")
	case sourceCode.MatchString(start):
		err = errors.New("the file is source code; keep only its array, as JSON")
	case bracketed.MatchString(start):
		err = errors.New("the list is in brackets, like a regular expression or an array without quotes; remove them")
	case numbered.MatchString(start):
		err = errors.New("the lines are numbered; keep only the words")
	default:
		entries, err = parseLines(text)
	}
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(entries, func(entry string) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	}), nil
}

func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' })
}

func parseJSON(text string) ([]string, error) {
	text = trailingComma.ReplaceAllString(strings.TrimRightFunc(text, unicode.IsSpace), "$1")
	var items []json.RawMessage
	if err := json.Unmarshal([]byte(text), &items); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d is not valid JSON: %w", lineAt(text, int(syntax.Offset)), err)
		}
		return nil, fmt.Errorf("the file is not valid JSON: %w", err)
	}
	entries := make([]string, len(items))
	for i, item := range items {
		if json.Unmarshal(item, &entries[i]) != nil {
			return nil, fmt.Errorf("item %d of the JSON array is not a string: %.40q", i+1, string(item))
		}
		entries[i] = trim(entries[i])
		if err := checkEntry(entries[i]); err != nil {
			return nil, fmt.Errorf("item %d of the JSON array: %w", i+1, err)
		}
	}
	return entries, nil
}

// row is a line that holds entries.
type row struct {
	number int
	text   string
	fields []string
}

func parseLines(text string) ([]string, error) {
	var rows []row
	var number, singles int
	for line := range strings.SplitSeq(text, "\n") {
		number++
		line, _, _ = strings.Cut(line, " # ")
		line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })
		if fields := split(line); len(fields) > 0 {
			rows = append(rows, row{number, line, fields})
			if len(fields) == 1 {
				singles++
			}
		}
	}
	if isTable(rows) {
		return nil, fmt.Errorf("the file is a table of %d columns (line %d is %.40q); keep only the column of words",
			len(rows[0].fields), rows[0].number, rows[0].text)
	}
	if len(rows) == 1 && rows[0].fields[0] == rows[0].text && len(strings.Fields(rows[0].text)) > maxPhraseWords {
		return nil, fmt.Errorf("the only entry has more than %d words; separate entries with line ends, commas or pipes, not spaces", maxPhraseWords)
	}
	var entries []string
	for _, r := range rows {
		if 2*singles > len(rows) && r.isPhrase() {
			r.fields = []string{r.text}
		}
		for _, entry := range r.fields {
			if err := checkEntry(entry); err != nil {
				return nil, fmt.Errorf("line %d: %w", r.number, err)
			}
		}
		entries = append(entries, r.fields...)
	}
	return entries, nil
}

// isPhrase reports whether a line among single entries is one too, such as
// "oh, bother" or "s|lly". Its halves would mask innocent text.
func (r row) isPhrase() bool {
	if len(r.fields) != 2 {
		return false
	}
	between := strings.TrimSuffix(strings.TrimPrefix(r.text, r.fields[0]), r.fields[1])
	return between == ", " || between == "，" || between == "、" || pipeAsLetter.MatchString(r.text)
}

// split returns a line's entries. Quotes around one protect the separators in it.
func split(line string) []string {
	var fields []string
	for line = trim(line); line != ""; {
		field, rest, quoted := cutQuoted(line)
		if !quoted {
			field, rest = line, ""
			if at := strings.IndexAny(line, separators); at >= 0 {
				_, size := utf8.DecodeRuneInString(line[at:])
				field, rest = line[:at], line[at+size:]
			}
		}
		if field = trim(field); field != "" {
			fields = append(fields, field)
		}
		line = trim(rest)
	}
	return fields
}

func cutQuoted(line string) (field, rest string, ok bool) {
	if line[0] != '"' && line[0] != '\'' {
		return "", "", false
	}
	field, rest, ok = strings.Cut(line[1:], line[:1])
	rest = strings.TrimLeft(rest, " ")
	next, _ := utf8.DecodeRuneInString(rest)
	return field, rest, ok && (rest == "" || strings.ContainsRune(separators, next))
}

// isTable reports whether rows are words beside other data, such as a severity
// or a category, which must not become entries.
func isTable(rows []row) bool {
	if len(rows) < 2 || slices.ContainsFunc(rows, func(r row) bool { return len(r.fields) < 2 }) {
		return false
	}
	if slices.ContainsFunc(rows[0].fields[:2], columnTitle.MatchString) {
		return true
	}
	if slices.ContainsFunc(rows, func(r row) bool { return len(r.fields) != len(rows[0].fields) }) {
		return false
	}
	var numeric, repetitive, varied bool
	for column := range rows[0].fields {
		numbers, values := 0, map[string]bool{}
		for _, r := range rows[1:] {
			values[r.fields[column]] = true
			if _, err := strconv.ParseFloat(r.fields[column], 64); err == nil {
				numbers++
			}
		}
		numeric = numeric || numbers == len(rows)-1
		repetitive = repetitive || 2*len(values) < len(rows)
		varied = varied || numbers < len(rows)-1 && 2*len(values) >= len(rows)
	}
	return varied && (numeric || repetitive)
}
