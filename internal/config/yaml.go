package config

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// maxValues bounds the values that aliases stand for, so that a few lines cannot
// mean billions. A thousand full queues have about 20,000.
const maxValues = 200_000

type kind int

const (
	empty kind = iota
	scalar
	list
	mapping
)

// value is a piece of YAML with its aliases and merge keys resolved.
type value struct {
	kind     kind
	line     int
	key      string // within a mapping
	text     string // of a scalar
	literal  string // a scalar as JSON, where that is not its text in quotes
	children []value
	size     int // of the children, with aliases written out
}

func (v value) String() string {
	return [...]string{empty: "an empty value", scalar: quote(v.text), list: "a list", mapping: "a section"}[v.kind]
}

// at returns the value under a section's key, or an empty one.
func (v value) at(key string) value {
	for _, child := range v.children {
		if child.key == key {
			return child
		}
	}
	return value{}
}

// readYAML returns the one document of a file, unless its syntax is beyond reading.
func readYAML(text string, found *problems) (root value, ok bool) {
	defer func() {
		// A fault in the parser must still come out as an error about the file.
		if cause := recover(); cause != nil {
			found.add(1, "", "is not valid YAML: %v", cause)
			ok = false
		}
	}()
	tokens := firstDocument(lexer.Tokenize(text), found)
	if !withinBounds(tokens, found) {
		return root, false
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		syntaxProblem(err, text, found)
		return root, false
	}
	r := resolver{found: found, anchors: map[string]value{}}
	if len(file.Docs) > 0 {
		root = r.resolve(file.Docs[0].Body)
	}
	return root, !r.broken
}

// firstDocument returns the content of the first document that has any, and reports
// a second. The parser would silently drop whatever follows an empty one.
func firstDocument(tokens token.Tokens, found *problems) (content token.Tokens) {
	ended, directiveLine := false, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DirectiveType && len(content) == 0:
			directiveLine = t.Position.Line
		case t.Type == token.CommentType || t.Position.Line == directiveLine:
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			ended = len(content) > 0
		case ended:
			found.add(t.Position.Line, "", "a second document starts here; remove the --- above it and join the two")
			return content
		default:
			content = append(content, t)
		}
	}
	return content
}

func syntaxProblem(err error, text string, found *problems) {
	line, cause := 1, err.Error()
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		line, cause = e.GetToken().Position.Line, e.GetMessage()
	}
	lines := strings.Split(text, "\n")
	line = max(1, min(line, len(lines)))
	source, fix := lines[line-1], "check the indentation, colons, quotes and brackets here and just above"
	if strings.HasPrefix(strings.TrimLeft(source, " "), "\t") {
		fix = "indent with spaces, not tabs"
	}
	cause = strings.Join(strings.Fields(strings.ReplaceAll(cause, "\t", `\t`)), " ")
	found.add(line, "", "%s is not valid YAML (%.200s); %s", quote(strings.TrimSpace(source)), cause, fix)
}

// resolver turns the parser's tree into values.
type resolver struct {
	found   *problems
	anchors map[string]value
	aliased int  // values that aliases have stood for so far
	broken  bool // a value is missing, so further checks would mislead
}

func (r *resolver) fail(line int, format string, args ...any) value {
	r.found.add(line, "", format, args...)
	r.broken = true
	return value{line: line}
}

func (r *resolver) resolve(node ast.Node) value {
	if node == nil {
		return value{}
	}
	v := value{line: node.GetToken().Position.Line}
	switch n := node.(type) {
	case *ast.NullNode:
	case *ast.TagNode:
		if !strings.HasPrefix(n.Start.Value, "!!") {
			return r.fail(v.line, "the tag %s is not supported; write the value itself", quote(n.Start.Value))
		}
		if v = r.resolve(n.Value); n.Start.Value == "!!str" {
			v.literal = ""
		}
	case *ast.MappingKeyNode:
		return r.resolve(n.Value)
	case *ast.AnchorNode:
		v = r.resolve(n.Value)
		r.anchors[n.Name.GetToken().Value] = v
	case *ast.AliasNode:
		return r.alias(n.Value.GetToken().Value, v.line)
	case *ast.SequenceNode:
		v.kind = list
		for _, child := range n.Values {
			v.add(r.resolve(child))
		}
	case *ast.MappingNode:
		return r.mapping(v.line, n.Values...)
	case *ast.MappingValueNode:
		return r.mapping(v.line, n)
	case *ast.LiteralNode:
		v.kind, v.text, v.literal = scalar, strings.TrimSpace(n.Value.Value), string(appendString(nil, n.Value.Value))
	default:
		v.kind, v.text, v.literal = scalar, n.GetToken().Value, literalOf(n)
	}
	return v
}

func (v *value) add(child value) {
	v.children = append(v.children, child)
	v.size += 1 + child.size
}

func (r *resolver) alias(name string, line int) value {
	v, ok := r.anchors[name]
	switch {
	case r.aliased > maxValues:
		return value{}
	case !ok:
		return r.fail(line, "the alias %s has no anchor; define %s above it", quote("*"+name), quote("&"+name))
	}
	if r.aliased += v.size; r.aliased > maxValues {
		return r.fail(line, "with %s, aliases stand for more than the limit of %d values", quote("*"+name), maxValues)
	}
	v.line = line
	return v
}

// mapping resolves a section. Its own keys win over merged ones, and earlier merges over later.
func (r *resolver) mapping(line int, pairs ...*ast.MappingValueNode) value {
	v := value{kind: mapping, line: line}
	lines := map[string]int{}
	var merged []value
	for _, pair := range pairs {
		key, child := r.resolve(pair.Key), r.resolve(pair.Value)
		child.key, child.line = key.text, key.line
		switch first, taken := lines[key.text]; {
		case pair.Key.IsMergeKey() && child.kind == list:
			merged = append(merged, child.children...)
		case pair.Key.IsMergeKey():
			merged = append(merged, child)
		case key.kind != scalar:
			r.found.add(key.line, "", "%v cannot be a key; write a name before the colon", key)
		case taken:
			r.found.add(key.line, "", "duplicate key %s, already set on line %d; remove one", key, first)
		default:
			lines[key.text] = key.line
			v.add(child)
		}
	}
	for _, source := range merged {
		if source.kind != mapping && !r.broken {
			return r.fail(source.line, "<< cannot merge %v; give it a section, such as <<: *defaults", source)
		}
		for _, child := range source.children {
			if _, taken := lines[child.key]; !taken {
				lines[child.key] = child.line
				v.add(child)
			}
		}
	}
	return v
}
