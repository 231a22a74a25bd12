package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxProblems is the most that one error lists. A file with more is the wrong file.
const maxProblems = 50

// problems collects what is wrong with a file.
type problems []problem

type problem struct {
	line int
	text string
}

func (p *problems) add(line int, key, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if key != "" {
		text = key + ": " + text
	}
	*p = append(*p, problem{max(line, 1), text})
}

// err lists the problems in the order of the file, each as NAME:LINE: KEY: TEXT.
func (p problems) err(name string) error {
	slices.SortStableFunc(p, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, one := range p[:min(len(p), maxProblems)] {
		errs = append(errs, fmt.Errorf("%s:%d: %s", name, one.line, one.text))
	}
	if len(p) > maxProblems {
		errs = append(errs, fmt.Errorf("%s: and %d more problems", name, len(p)-maxProblems))
	}
	return errors.Join(errs...)
}

// nearest returns the known key that a typo most likely meant, or "".
func nearest(typo string, known []string) string {
	if len(typo) > maxName {
		return ""
	}
	typo = strings.ToLower(typo)
	best, least := "", min(len(typo), 2+len(typo)/3)
	for _, key := range known {
		if d := editDistance(typo, key); d < least {
			best, least = key, d
		}
	}
	return best
}

// editDistance counts the insertions, deletions and replacements between a and b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		replace := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				replace++
			}
			replace, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
