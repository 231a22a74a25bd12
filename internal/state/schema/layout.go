package schema

import (
	"errors"
	"fmt"
	"reflect"
)

// Layout is how one struct lies in a row.
type Layout struct {
	Type
	// Go is nil for a layout that was read from JSON, which cannot Pack or Unpack.
	Go reflect.Type `json:"-"`

	lead     int     // words ahead of the struct's own
	see      []Level // by word
	ends     []int   // of the fields, which have one bit each in a delta's mask
	position []axis
	secrecy  Level
}

// axis is one coordinate of the position.
type axis struct {
	*Type
	at int
}

// NewLayout describes a struct. An entity's row starts with a word that is replication's own.
func NewLayout(of reflect.Type, entity bool) (*Layout, error) {
	if of.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct", of)
	}
	name := of.Name()
	if name == "" {
		name = "struct"
	}
	t, err := describe(of, name, noTag, 0)
	if err != nil {
		return nil, err
	}
	if !entity && len(t.Fields) == 0 && of.NumField() > 0 && !of.Field(0).IsExported() && of.Field(0).Tag == "" {
		return nil, fmt.Errorf("%s has no exported field, so it would arrive empty; start their names with a capital", name)
	}
	t.Name = name
	l := &Layout{Type: *t, Go: of}
	return l, l.arrange(entity)
}

func (l *Layout) arrange(entity bool) error {
	if l == nil || l.Kind != "struct" {
		return errors.New("one of its types is not a struct")
	}
	if err := l.measure(l.Name, 0); err != nil {
		return err
	}
	if entity {
		l.lead, l.see, l.ends = 1, []Level{Public}, []int{1}
	}
	for _, field := range l.Fields {
		if err := l.place(field, Public, false); err != nil {
			return err
		}
		l.ends = append(l.ends, len(l.see))
	}
	if n := len(l.position); entity && n != 0 && n != 2 {
		return fmt.Errorf("%s has %d numbers tagged as its position; it needs two, x and then y", l.Name, n)
	}
	return nil
}

// place adds a part's words to the row.
func (l *Layout) place(t *Type, see Level, inSlice bool) error {
	see = max(see, t.See)
	l.secrecy = max(l.secrecy, see)
	entity := l.lead > 0
	switch {
	case see != Public && !entity:
		return fmt.Errorf("%s is tagged for the team or the owner, which only an entity's field can be", t.path)
	case t.Position && entity && (see != Public || inSlice):
		return fmt.Errorf("%s is a position, so everyone must see it and it cannot be in a slice", t.path)
	case t.Position && entity && t.form >= signed && t.form <= float:
		l.position = append(l.position, axis{t, len(l.see)})
	}
	parts, repeats := t.Fields, 1
	switch t.form {
	case record:
	case slice:
		l.see, inSlice = append(l.see, see), true
		fallthrough
	case array:
		parts, repeats = []*Type{t.Of}, min(t.Len, t.words)
	default:
		for range t.words {
			l.see = append(l.see, see)
		}
		return nil
	}
	for range repeats {
		for _, part := range parts {
			if err := l.place(part, see, inSlice); err != nil {
				return err
			}
		}
	}
	return nil
}

// Words is the length of a row.
func (l *Layout) Words() int { return len(l.see) }

// Secrecy is the least level that sees every field.
func (l *Layout) Secrecy() Level { return l.secrecy }

// Placed reports whether the struct has a position.
func (l *Layout) Placed() bool { return len(l.position) == 2 }

// Locate returns the position in a row of a Placed layout.
func (l *Layout) Locate(row Row) (x, y float64) {
	a, b := l.position[0], l.position[1]
	return a.number(row[a.at:]), b.number(row[b.at:])
}

// Changed returns the least level at which two rows look different, or Levels if they are equal.
func (l *Layout) Changed(a, b Row) Level {
	least := Levels
	for i, see := range l.see {
		if a[i] != b[i] && see < least {
			if least = see; see == Public {
				break
			}
		}
	}
	return least
}
