package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// Limits of a schema.
const (
	// MaxKinds is the most types of entity, of command and of event: what one byte can name.
	MaxKinds = 256
	// MaxInputWords lets a datagram repeat the last eight inputs, whatever they hold.
	MaxInputWords = 22
	// MaxCommandWords lets any command fit one datagram.
	MaxCommandWords = 200
	// MaxJSON is the most bytes in a schema's description.
	MaxJSON = 256 << 10
)

// Schema is every type that one game sends.
type Schema struct {
	Input    *Layout `json:"input"`
	Entities Kinds   `json:"entities"`
	Commands Kinds   `json:"commands"`
	Events   Kinds   `json:"events"`

	// JSON is what clients are sent.
	JSON []byte `json:"-"`
}

// Kinds is a list of types. On the wire, each is known by its index.
type Kinds []*Layout

// Find returns the index of a Go type, or -1.
func (k Kinds) Find(of reflect.Type) int {
	return slices.IndexFunc(k, func(l *Layout) bool { return l.Go == of })
}

// New describes a game's types, or says which of them cannot travel.
func New(input reflect.Type, entities, commands, events []reflect.Type) (*Schema, error) {
	s := &Schema{}
	inputs, err := newKinds("input", []reflect.Type{input}, MaxInputWords)
	if err != nil {
		return nil, err
	}
	s.Input = inputs[0]
	if s.Entities, err = newKinds("entity", entities, MaxWords); err != nil {
		return nil, err
	}
	if s.Commands, err = newKinds("command", commands, MaxCommandWords); err != nil {
		return nil, err
	}
	if s.Events, err = newKinds("event", events, MaxWords); err != nil {
		return nil, err
	}
	if s.JSON, err = json.Marshal(s); len(s.JSON) > MaxJSON {
		return nil, fmt.Errorf("its types take %d bytes to describe; the limit is %d", len(s.JSON), MaxJSON)
	}
	return s, err
}

func newKinds(role string, types []reflect.Type, maxWords int) (Kinds, error) {
	if len(types) > MaxKinds {
		return nil, fmt.Errorf("it has %d types of %s; the limit is %d", len(types), role, MaxKinds)
	}
	kinds := Kinds{}
	for _, of := range types {
		l, err := NewLayout(of, role == "entity")
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s %w", role, err)
		case l.words > maxWords || len(l.Fields) > maxWords:
			return nil, fmt.Errorf("%s %s takes %d words of 4 bytes; the limit is %d", role, l.Name, max(l.words, len(l.Fields)), maxWords)
		case slices.ContainsFunc(kinds, func(other *Layout) bool { return other.Name == l.Name }):
			return nil, fmt.Errorf("%s %s is registered twice, or two types have that name", role, l.Name)
		}
		kinds = append(kinds, l)
	}
	return kinds, nil
}

// Parse reads a schema's JSON, which is enough to follow a stream without the game's code.
func Parse(description []byte) (*Schema, error) {
	if len(description) > MaxJSON {
		return nil, fmt.Errorf("the schema has %d bytes; the limit is %d", len(description), MaxJSON)
	}
	s := &Schema{JSON: description}
	if err := json.Unmarshal(description, s); err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	for i, kinds := range []Kinds{s.Entities, s.Commands, s.Events, {s.Input}} {
		if len(kinds) > MaxKinds {
			return nil, fmt.Errorf("the schema has %d types in one list; the limit is %d", len(kinds), MaxKinds)
		}
		for _, l := range kinds {
			if err := l.arrange(i == 0); err != nil {
				return nil, fmt.Errorf("the schema is not valid: %w", err)
			}
		}
	}
	return s, nil
}

// Match says how another program's schema differs from this one, or returns nil.
func (s *Schema) Match(description []byte) error {
	if string(description) == string(s.JSON) {
		return nil
	}
	other, err := Parse(description)
	if err != nil {
		return err
	}
	ours := slices.Concat(Kinds{s.Input}, s.Entities, s.Commands, s.Events)
	theirs := slices.Concat(Kinds{other.Input}, other.Entities, other.Commands, other.Events)
	for i, l := range ours[:min(len(ours), len(theirs))] {
		a, _ := json.Marshal(l)
		if b, _ := json.Marshal(theirs[i]); string(a) != string(b) {
			return fmt.Errorf("this program's %s is not the node's %s; raise the logic version when a synced type changes", l.Name, theirs[i].Name)
		}
	}
	return fmt.Errorf("this program registers %d types and the node %d, or in other roles; raise the logic version when they change", len(ours), len(theirs))
}
