package bt

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
)

// Document is the trees of one or more XML files, with all that they include.
// It is safe for concurrent use.
type Document struct{ doc *document.Document }

// Read reads files from disk. The trees of each may use those of the others.
// An include may name any file that the process can read; [ReadFS] confines them.
func Read(path string, more ...string) (*Document, error) {
	return read(document.Disk(), path, more)
}

// ReadFS is [Read] within a file system, such as an embed.FS.
func ReadFS(fsys fs.FS, name string, more ...string) (*Document, error) {
	return read(document.FS(fsys), name, more)
}

// Parse reads XML that includes no files. Errors call it "xml".
func Parse(xml string) (*Document, error) { return read(document.Text("xml", xml), "xml", nil) }

func read(source document.Source, name string, more []string) (*Document, error) {
	doc, err := document.Read(source, append([]string{name}, more...)...)
	if err != nil {
		return nil, err
	}
	return &Document{doc}, nil
}

// Trees returns the trees' IDs, in the order they were read.
func (d *Document) Trees() []string {
	ids := make([]string, len(d.doc.Trees))
	for i, tree := range d.doc.Trees {
		ids[i] = tree.ID
	}
	return ids
}

// Need is a node or subtree that a document uses and does not define.
type Need struct {
	ID string
	// Kind is Action, Condition, Decorator, Control or SubTree. Where the files
	// do not say, it is inferred from the number of children.
	Kind string
	// Ports are those that any use gives, sorted.
	Ports []string
	// File and Line are of the first use.
	File string
	Line int
}

// Check finds the mistakes in every tree that can be found without a [Registry],
// and returns what the document needs from elsewhere, sorted by ID.
func (d *Document) Check() ([]Need, error) {
	// Only a palette may have no tree.
	if d.doc.NamesMain() || len(d.doc.Trees)+len(d.doc.Models) == 0 {
		if _, err := d.doc.Find(""); err != nil {
			return nil, err
		}
	}
	c := &compiler{doc: d.doc, needs: survey{}}
	for _, tree := range d.doc.Trees {
		c.compile(tree)
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	var needs []Need
	for _, need := range c.needs {
		slices.Sort(need.Ports)
		need.Ports = slices.Compact(need.Ports)
		needs = append(needs, *need)
	}
	slices.SortFunc(needs, func(a, b Need) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Kind, b.Kind)) })
	return needs, nil
}

// survey gathers needs.
type survey map[surveyKey]*Need

// surveyKey keeps a subtree apart from a node of the same ID.
type surveyKey struct {
	id      string
	subTree bool
}

func (s survey) note(src *document.Node) *Need {
	key := surveyKey{src.ID, src.Category == document.SubTree}
	if s[key] == nil {
		s[key] = &Need{ID: src.ID, File: src.File, Line: src.Line}
	}
	need := s[key]
	for _, a := range src.Attrs {
		if isPort(a.Name) {
			need.Ports = append(need.Ports, a.Name)
		}
	}
	return need
}

func (s survey) subTree(src *document.Node) { s.note(src).Kind = string(document.SubTree) }

// node notes a custom node, and returns the category that this use must fit.
func (s survey) node(src *document.Node, model document.Model) document.Category {
	need := s.note(src)
	category := src.Category
	if category == "" && model.Category != document.SubTree {
		category = model.Category
	}
	if category == "" {
		// The first use decides, except that what looked like a decorator may prove a control.
		byChildren := []document.Category{document.Action, document.Decorator, document.Control}[min(len(src.Children), 2)]
		category = cmp.Or(document.Category(need.Kind), byChildren)
		if category == document.Decorator && byChildren == document.Control {
			category = document.Control
		}
	}
	need.Kind = string(category)
	return category
}
