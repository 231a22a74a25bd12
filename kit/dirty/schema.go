package dirty

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// schema is the tracked fields of a struct type, in their order.
type schema []field

type field struct {
	name  string
	path  []int
	codec codec
}

func schemaOf(t reflect.Type) (schema, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("dirty: %v is not a struct", t)
	}
	var s schema
	if err := s.add(t, nil); err != nil {
		return nil, fmt.Errorf("dirty: %v: %w", t, err)
	}
	if len(s) == 0 {
		return nil, fmt.Errorf("dirty: %v has no exported field to track", t)
	}
	return s, nil
}

func (s *schema) add(t reflect.Type, parent []int) error {
	for f := range t.Fields() {
		tag, path := f.Tag.Get("dirty"), slices.Concat(parent, f.Index)
		c, supported := codecOf(f.Type)
		name := cmp.Or(tag, snakeCase(f.Name))
		switch {
		case tag == "-":
		case f.Anonymous && tag == "" && f.Type.Kind() == reflect.Struct && c == asJSON:
			if err := s.add(f.Type, path); err != nil {
				return err
			}
		case !f.IsExported():
		case !supported:
			return fmt.Errorf("field %s is a %v, which cannot be stored; tag it `dirty:\"-\"`", f.Name, f.Type)
		case slices.Contains(s.names(), name):
			return fmt.Errorf("two fields are named %q; rename %s with a dirty tag", name, f.Name)
		default:
			*s = append(*s, field{name, path, c})
		}
	}
	return nil
}

// wordBreak finds where a word starts in a name such as MaxHP or HPRegen.
var wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`)

func snakeCase(name string) string {
	return strings.ToLower(wordBreak.ReplaceAllString(name, "${1}${3}_${2}${4}"))
}

func (s schema) names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.name
	}
	return names
}

// read copies a struct into cells, which keep their memory where nothing differs.
func (s schema) read(cells []cell, from reflect.Value, scratch *[]byte) error {
	for i, f := range s {
		if err := f.codec.read(&cells[i], from.FieldByIndex(f.path), scratch); err != nil {
			return fmt.Errorf("field %s: %w", f.name, err)
		}
	}
	return nil
}

// parse fills a struct from its fields' stored text. Missing ones stay as they are.
func (s schema) parse(into reflect.Value, texts map[string]string) error {
	for _, f := range s {
		if text, ok := texts[f.name]; ok {
			if err := f.codec.parse(into.FieldByIndex(f.path), text); err != nil {
				return fmt.Errorf("field %s: %w", f.name, err)
			}
		}
	}
	return nil
}
