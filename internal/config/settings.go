package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Settings is a queue's own section for its game, as JSON. Skirmish does not look inside.
type Settings string

func (s *Settings) decode(v value) error {
	if v.kind == empty {
		return nil
	}
	if v.kind != mapping {
		return errors.New("is not a section; write KEY: VALUE, with any keys that the game reads")
	}
	text := v.appendJSON(nil)
	if len(text) > protocol.MaxSettings {
		return fmt.Errorf("is larger than the limit of %d bytes as JSON", protocol.MaxSettings)
	}
	if bytes.ContainsRune(text, utf8.RuneError) {
		return errors.New("holds text that is not UTF-8; save the file as UTF-8")
	}
	*s = Settings(text)
	return nil
}

// appendJSON gives up soon after the limit, since aliases can stand for far more.
func (v value) appendJSON(text []byte) []byte {
	switch {
	case v.kind == empty:
		return append(text, "null"...)
	case v.literal != "":
		return append(text, v.literal...)
	case v.kind == scalar:
		return appendString(text, v.text)
	}
	brackets := map[kind]string{list: "[]", mapping: "{}"}[v.kind]
	text = append(text, brackets[0])
	for i, child := range v.children {
		if len(text) > protocol.MaxSettings {
			break
		}
		if i > 0 {
			text = append(text, ',')
		}
		if v.kind == mapping {
			text = append(appendString(text, child.key), ':')
		}
		text = child.appendJSON(text)
	}
	return append(text, brackets[1])
}

func appendString(text []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always encodes
	return append(text, quoted...)
}

var (
	jsonNumber  = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9]`)
)

// literalOf returns the JSON of a scalar that is a number or a boolean. Numbers
// keep their digits, and 010 stays text, since YAML's versions disagree on it.
func literalOf(node ast.Node) string {
	t := node.GetToken()
	switch {
	case t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType || leadingZero.MatchString(t.Value):
		return ""
	case jsonNumber.MatchString(t.Value):
		return t.Value
	}
	switch node.(type) {
	case *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
		text, _ := json.Marshal(node.(ast.ScalarNode).GetValue()) // an infinity stays text
		return string(text)
	}
	return ""
}
