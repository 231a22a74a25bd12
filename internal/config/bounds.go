package config

import (
	"slices"

	"github.com/goccy/go-yaml/token"

	"github.com/skirmish/skirmish/internal/protocol"
)

// The YAML parser's time grows with the square of a section's length, and its memory
// with the length of the path to each value. These limits keep both small.
const (
	maxTokens  = 250_000 // a queue with every key has about 200
	maxKeys    = 1000    // in one section; a queue has 10
	maxNesting = 16      // a configuration needs 4
	maxWord    = 256     // bytes of a key; a name has at most 64
)

// block is an open section or list outside brackets.
type block struct{ column, keys int }

// withinBounds reports whether the tokens are safe to hand to the parser.
func withinBounds(tokens token.Tokens, found *problems) bool {
	brackets, blocks := 0, []block{{}}
	for i, t := range tokens {
		isKey := t.Type == token.MappingKeyType || i+1 < len(tokens) && tokens[i+1].Type == token.MappingValueType
		switch {
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			brackets = max(0, brackets-1)
		case brackets == 0 && (isKey || t.Type == token.SequenceEntryType):
			column := max(t.Position.Column, 1)
			blocks = slices.DeleteFunc(blocks, func(b block) bool { return b.column > column })
			if blocks[len(blocks)-1].column < column {
				blocks = append(blocks, block{column: column})
			}
			if isKey {
				blocks[len(blocks)-1].keys++
			}
		}
		switch line, inner := t.Position.Line, len(blocks)-1; {
		case brackets+inner > maxNesting:
			found.add(line, "", "is nested deeper than the limit of %d", maxNesting)
		case blocks[inner].keys > maxKeys:
			found.add(line, "", "the section has more than the limit of %d keys", maxKeys)
		case len(t.Value) > protocol.MaxSettings || isKey && len(t.Value) > maxWord:
			found.add(line, "", "%s is longer than any key or value; the limit is %d bytes for a key and %d for a value", quote(t.Value), maxWord, protocol.MaxSettings)
		case i == maxTokens:
			found.add(line, "", "the file passes the limit of %d keys, values and punctuation marks here", maxTokens)
		default:
			continue
		}
		return false
	}
	return true
}
