package bt

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// Registry holds the nodes and enums that files may use besides the built-in ones.
// Mistakes in filling it are reported when it is used. The zero value is empty.
// Once filled, it is safe for concurrent use.
type Registry[A any] struct {
	kinds map[string]*kind
	enums script.Enums
	err   error
}

// NewRegistry returns a registry of the definitions.
func NewRegistry[A any](definitions ...Definition[A]) *Registry[A] {
	r := new(Registry[A])
	r.Add(definitions...)
	return r
}

// Add registers more definitions. Each needs an ID of its own, except that a game
// may replace RandomSelector and Cooldown, which the format does not reserve.
func (r *Registry[A]) Add(definitions ...Definition[A]) {
	if r.kinds == nil {
		r.kinds = map[string]*kind{}
	}
	for _, d := range definitions {
		k := cmp.Or(d.kind, &kind{})
		err := k.check()
		if r.kinds[k.id] != nil || builtins[k.id] != nil && !slices.Contains(gameKinds, builtins[k.id]) {
			err = fmt.Errorf("there is already a node %q", k.id)
		}
		if err != nil {
			r.err = errors.Join(r.err, fmt.Errorf("bt: %w", err))
		}
		r.kinds[k.id] = k
	}
}

// Enum lets scripts and literals use a name for a number.
func (r *Registry[A]) Enum(name string, value int) {
	if r.enums == nil {
		r.enums = script.Enums{}
	}
	r.enums[name] = float64(value)
}

// Compile compiles the tree with the ID. An empty ID means the first file's
// main_tree_to_execute, or else the one tree that no other uses. It reports up to
// 20 mistakes in that tree and its subtrees, each with its file and line.
func (r *Registry[A]) Compile(d *Document, id string) (*Tree[A], error) {
	if r.err != nil {
		return nil, r.err
	}
	return compileTree[A](&compiler{doc: d.doc, kinds: r.kinds, enums: r.enums}, id)
}

func compileTree[A any](c *compiler, id string) (*Tree[A], error) {
	tree, err := c.doc.Find(id)
	if err != nil {
		return nil, err
	}
	c.self = reflect.TypeFor[A]()
	plan := c.compile(tree)
	if err := c.err(); err != nil {
		return nil, err
	}
	return &Tree[A]{plan}, nil
}

// modelElement is a node or port in a TreeNodesModel.
type modelElement struct {
	XMLName  xml.Name
	Format   string `xml:"BTCPP_format,attr,omitempty"`
	ID       string `xml:"ID,attr,omitempty"`
	Name     string `xml:"name,attr,omitempty"`
	Type     string `xml:"type,attr,omitempty"`
	Default  string `xml:"default,attr,omitempty"`
	Doc      string `xml:",chardata"`
	Metadata *modelMetadata
	Children []modelElement
}

type modelMetadata struct {
	XMLName xml.Name `xml:"MetadataFields"`
	Field   struct {
		Description string `xml:"description,attr"`
	} `xml:"Metadata"`
}

// WriteModel writes the registered nodes, RandomSelector and Cooldown as a
// TreeNodesModel, which an editor imports into its palette.
func (r *Registry[A]) WriteModel(w io.Writer) error {
	if r.err != nil {
		return r.err
	}
	kinds := slices.DeleteFunc(slices.Clone(gameKinds), func(k *kind) bool { return r.kinds[k.id] != nil })
	kinds = slices.AppendSeq(kinds, maps.Values(r.kinds))
	slices.SortFunc(kinds, func(a, b *kind) int { return cmp.Compare(a.id, b.id) })
	model := modelElement{XMLName: xml.Name{Local: "TreeNodesModel"}}
	for _, k := range kinds {
		e := modelElement{XMLName: xml.Name{Local: string(k.category)}, ID: k.id}
		if k.doc != "" {
			e.Metadata = &modelMetadata{}
			e.Metadata.Field.Description = k.doc
		}
		for _, p := range k.ports {
			e.Children = append(e.Children, modelElement{
				XMLName: xml.Name{Local: p.tag}, Name: p.name, Type: modelType(p.of), Default: p.fallback, Doc: p.doc,
			})
		}
		model.Children = append(model.Children, e)
	}
	text, err := xml.MarshalIndent(modelElement{XMLName: xml.Name{Local: "root"}, Format: "4", Children: []modelElement{model}}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// modelType names a port's type as C++ does, where editors know that name.
func modelType(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[any]():
		return ""
	case t == reflect.TypeFor[time.Duration]():
		return "unsigned int"
	case t.PkgPath() != "":
		// A named type may be written as an enum or in its own syntax.
	case zero.CanFloat():
		return "double"
	case zero.CanInt():
		return "int"
	case zero.CanUint():
		return "unsigned int"
	case t.Kind() == reflect.String:
		return "std::string"
	}
	return t.String()
}
