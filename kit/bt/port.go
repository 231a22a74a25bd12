package bt

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// Port is a parameter of a node, which a tree fills with a literal or a {key}.
type Port struct {
	name, doc string
	tag       string // its element in a TreeNodesModel
	of        reflect.Type
	check     func(script.Value) error // of a literal
	fallback  string
	required  bool
	syntax    portSyntax
}

const (
	inputTag  = "input_port"
	outputTag = "output_port"
	inOutTag  = "inout_port"
)

// portSyntax says how a port's attribute is read.
type portSyntax uint8

const (
	valueSyntax  portSyntax = iota // a literal or a {key}
	keySyntax                      // a key, with or without braces
	scriptSyntax                   // a script
	listSyntax                     // a value for each child, with semicolons between
)

// Input declares a port that its node reads with [In]. A literal that does not
// convert to T is refused when the tree is compiled. Besides the types that [Set]
// names, T may be an encoding.TextUnmarshaler. Editors show doc.
func Input[T any](name, doc string) Port {
	return Port{name: name, doc: doc, tag: inputTag, of: reflect.TypeFor[T](), check: func(v script.Value) error {
		_, err := convert[T](v)
		return err
	}}
}

// Output declares a port that its node writes with [Out].
func Output[T any](name, doc string) Port {
	p := Input[T](name, doc)
	p.tag, p.syntax = outputTag, keySyntax
	return p
}

// InOut declares a port that its node both reads and writes.
func InOut[T any](name, doc string) Port {
	p := Output[T](name, doc)
	p.tag = inOutTag
	return p
}

// Default returns the port with the literal or {key} that it has where a tree gives none.
func (p Port) Default(text string) Port {
	p.fallback = text
	return p
}

// Required returns the port as one that a tree must give.
func (p Port) Required() Port {
	p.required = true
	return p
}

func (p Port) written(syntax portSyntax) Port {
	p.syntax = syntax
	return p
}

// reference returns the key that an attribute such as {key}, {@key} or {=} refers to.
func reference(port, text string) (key string, ok bool) {
	if text = strings.TrimSpace(text); text == "=" { // the older spelling of {=}
		return port, true
	}
	if len(text) < len("{k}") || text[0] != '{' || text[len(text)-1] != '}' {
		return "", false
	}
	if key = strings.TrimSpace(text[1 : len(text)-1]); key == "=" {
		key = port
	}
	return key, true
}

// binding is a port of one compiled node. The zero binding is a port that the tree left out.
type binding struct {
	key     string // of the entry at slot, if it refers to one
	slot    int
	literal script.Value
	script  *program
	list    []binding
}

func (b *binding) value(r *runner) script.Value {
	if b.key != "" {
		return r.board[b.slot]
	}
	return b.literal
}

// need reads a port that a built-in node cannot do without.
func need[T any](r *runner, n *node, port int) (T, error) {
	return needFrom[T](r, &n.ports[port], n.kind.ports[port].name)
}

func needFrom[T any](r *runner, b *binding, port string) (value T, err error) {
	v := b.value(r)
	if v.Kind == script.Unset {
		return value, fmt.Errorf("%s: %s is not set", port, b.key)
	}
	if value, err = convert[T](v); err != nil {
		return value, fmt.Errorf("%s: %w", port, err)
	}
	return value, nil
}
