// Package mermaid keeps users' text as text in the labels of Mermaid diagrams.
package mermaid

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// pieces splits text into words, which are safe, and what Mermaid or the Markdown and HTML
// in its labels could act on.
var pieces = regexp.MustCompile(`(?s)[\pL\pN]+(?:_[\pL\pN]+|\.\pN+)* ?|[=,(){}'!?/] ?|(.)`)

// Escape writes what is not safe in a label as Mermaid entities. It never returns an empty label.
func Escape(text string) string {
	if text == "" {
		text = " "
	}
	var out strings.Builder
	for _, match := range pieces.FindAllStringSubmatch(text, -1) {
		switch r, _ := utf8.DecodeRuneInString(match[1]); {
		case match[1] != "":
			fmt.Fprintf(&out, "#%d;", r)
		case strings.HasSuffix(strings.ToLower(match[0]), "direction "):
			// Mermaid takes "direction LR" for a statement wherever it stands.
			out.WriteString(strings.TrimSpace(match[0]) + "#32;")
		default:
			out.WriteString(match[0])
		}
	}
	return out.String()
}
