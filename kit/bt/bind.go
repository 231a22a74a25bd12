package bt

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

const autoremap = "_autoremap"

// isPort tells ports from the attributes of the format and of editors.
func isPort(attribute string) bool { return !strings.HasPrefix(attribute, "_") }

// reserved holds the attributes that the format gives a meaning, the hooks first.
var reserved = append(hookNames[:], autoremap)

// resembles reports whether an attribute is a reserved name in any case, in
// snake_case, or with one letter too few or too many.
func resembles(attribute, name string) bool {
	rest, ok := strings.CutPrefix(attribute, "_")
	if !ok || !isPort(rest) {
		return false
	}
	short, long := strings.ToLower(strings.ReplaceAll(rest, "_", "")), strings.ToLower(name[1:])
	if len(short) > len(long) {
		short, long = long, short
	}
	for i := range long {
		if short == long[:i]+long[i+1:] {
			return true
		}
	}
	return short == long
}

func (c *compiler) hooks(src *document.Node, s *scope) (found *hooks) {
	for _, a := range src.Attrs {
		i := slices.IndexFunc(reserved, func(name string) bool { return resembles(a.Name, name) })
		switch {
		case i >= 0 && reserved[i] != a.Name:
			c.complain(src, "%s: %s is spelled %s", src.ID, a.Name, reserved[i])
		case i >= 0 && i < len(hookNames) && strings.TrimSpace(a.Value) != "":
			if found == nil {
				found = &hooks{}
			}
			var err error
			if found[i], err = c.program(a.Value, s); err != nil {
				c.complain(src, "%s: %s: %w", src.ID, a.Name, err)
			}
		}
	}
	return found
}

func (c *compiler) program(source string, s *scope) (*program, error) {
	if c.programs[source] == nil {
		compiled, err := script.Compile(source, c.enums)
		if err != nil {
			return nil, fmt.Errorf("bad expression %.80q: %w", source, err)
		}
		if c.programs == nil {
			c.programs = map[string]*script.Program{}
		}
		c.programs[source] = compiled
	}
	p := &program{Program: c.programs[source]}
	for _, name := range p.Names {
		p.slots = append(p.slots, s.slot(name))
	}
	return p, nil
}

func (c *compiler) bindPorts(n *node, s *scope) {
	src := n.source
	for _, a := range src.Attrs {
		if isPort(a.Name) && n.kind.port(a.Name) < 0 {
			c.complain(src, "%s has no port %s; %s", src.ID, a.Name, listPorts(n.kind.ports))
		}
	}
	n.ports = make([]binding, len(n.kind.ports))
	for i, p := range n.kind.ports {
		// Editors write an empty attribute for a port that was left blank.
		text, given := src.Attrs.Lookup(p.name)
		if !given || strings.TrimSpace(text) == "" && !p.takesText() {
			text, given = p.fallback, p.fallback != ""
		}
		var err error
		if given {
			n.ports[i], err = c.bind(p, text, len(src.Children), s)
		} else if p.required {
			err = errors.New("the port is required")
		}
		if err != nil {
			c.complain(src, "%s: %s: %w", src.ID, p.name, err)
		}
	}
}

func (p Port) takesText() bool {
	return p.syntax == valueSyntax && (p.of.Kind() == reflect.String || p.of == reflect.TypeFor[any]())
}

func (c *compiler) bind(p Port, text string, children int, s *scope) (b binding, err error) {
	switch p.syntax {
	case scriptSyntax:
		b.script, err = c.program(text, s)
		return b, err
	case listSyntax:
		items := strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == ' ' })
		if len(items) != children {
			return b, fmt.Errorf("%d values between semicolons, for %d children", len(items), children)
		}
		b.list = make([]binding, children)
		for i := 0; i < children && err == nil; i++ {
			b.list[i], err = c.bind(p.written(valueSyntax), items[i], 0, s)
		}
		return b, err
	}
	key, ok := reference(p.name, text)
	if !ok {
		if p.syntax == valueSyntax {
			literal := c.enums.Literal(text)
			if err := p.check(literal); err == nil {
				return binding{literal: literal}, nil
			} else if !strings.HasPrefix(text, "@") {
				return b, err
			}
		}
		// What cannot be a literal needs no braces.
		key, _ = reference(p.name, "{"+text+"}")
	}
	if key == "" {
		return b, errors.New("the key is empty")
	}
	return binding{key: key, slot: s.slot(key)}, nil
}

func listPorts(ports []Port) string {
	if len(ports) == 0 {
		return "it has none"
	}
	names := make([]string, len(ports))
	for i, p := range ports {
		names[i] = p.name
	}
	return "it has " + strings.Join(names, ", ")
}
