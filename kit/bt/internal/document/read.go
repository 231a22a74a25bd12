package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/kit/bt/internal/markup"
)

const (
	// MaxBytes bounds a document's files together. Large real trees take 100 KiB.
	MaxBytes = 8 << 20
	// MaxFiles bounds a document's files. It also ends a cycle of includes that links disguise.
	MaxFiles = 1024
)

// Source is where files come from.
type Source struct {
	Open func(name string) (io.ReadCloser, error)
	// Resolve returns the name of the file that from includes as target.
	Resolve func(from, target string) string
	// Identify returns the same string for every name of one file.
	Identify func(name string) string
}

// Disk is the operating system's files.
func Disk() Source {
	return Source{
		Open: func(name string) (io.ReadCloser, error) { return os.Open(name) },
		Resolve: func(from, target string) string {
			if filepath.IsAbs(target) {
				return target
			}
			return filepath.Join(filepath.Dir(from), target)
		},
		Identify: func(name string) string {
			absolute, _ := filepath.Abs(name)
			linked, _ := filepath.EvalSymlinks(absolute)
			return cmp.Or(linked, name)
		},
	}
}

// FS is the files of fsys, which no include can leave.
func FS(fsys fs.FS) Source {
	return Source{
		Open:     func(name string) (io.ReadCloser, error) { return fsys.Open(name) },
		Resolve:  func(from, target string) string { return path.Join(path.Dir(from), target) },
		Identify: path.Clean,
	}
}

// Text is a single file with the given name.
func Text(name, text string) Source {
	source := FS(nil)
	source.Open = func(wanted string) (io.ReadCloser, error) {
		if wanted != name {
			return nil, errors.New("a tree given as text cannot include files")
		}
		return io.NopCloser(strings.NewReader(text)), nil
	}
	return source
}

type reader struct {
	Source
	doc   *Document
	chain []string       // the files being read, outermost first
	place map[string]int // by identity: a file's index in chain, or finished
	bytes int
}

const finished = -1

// Read reads the files and what they include, each once.
func Read(source Source, names ...string) (*Document, error) {
	r := reader{Source: source, place: map[string]int{}, doc: &Document{Models: map[string]Model{}, byID: map[string]*Tree{}}}
	for _, name := range names {
		if err := r.file(name, markup.Pos{File: name}); err != nil {
			return nil, err
		}
	}
	return r.doc, r.doc.measure()
}

// file reads one file. from is the place that asks for it.
func (r *reader) file(name string, from markup.Pos) error {
	identity := r.Identify(name)
	if at, seen := r.place[identity]; at == finished {
		return nil
	} else if seen {
		return from.Errorf("cycle of includes: %s -> %s", strings.Join(r.chain[at:], " -> "), name)
	}
	if len(r.place) == MaxFiles {
		return from.Errorf("more than %d files", MaxFiles)
	}
	data, err := r.load(name)
	if _, named := errors.AsType[*fs.PathError](err); named && from.Line == 0 {
		return err
	} else if err != nil {
		return from.Errorf("%w", err)
	}
	root, err := markup.Parse(name, data)
	if err != nil {
		return err
	}
	r.place[identity], r.chain = len(r.chain), append(r.chain, name)
	err = r.root(root)
	r.place[identity], r.chain = finished, r.chain[:len(r.chain)-1]
	return err
}

func (r *reader) load(name string) ([]byte, error) {
	file, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(MaxBytes-r.bytes+1)))
	if r.bytes += len(data); r.bytes > MaxBytes {
		return nil, fmt.Errorf("more than %d MiB of XML", MaxBytes>>20)
	}
	return data, err
}

func (r *reader) root(root *markup.Element) error {
	if root.Tag != "root" {
		return root.Errorf("the outermost element is <%s>; a behaviour tree's is <root>", root.Tag)
	}
	if format := strings.TrimSpace(root.Attrs.Get("BTCPP_format")); format != "" && format != "4" && !strings.HasPrefix(format, "4.") {
		return root.Errorf("BTCPP_format is %q; only version 4 is read", format)
	}
	if len(r.place) == 1 {
		r.doc.first, r.doc.main = root.Pos, root.Attrs.Get("main_tree_to_execute")
	}
	for _, e := range root.Children {
		var err error
		switch e.Tag {
		case "BehaviorTree":
			err = r.tree(e)
		case "include":
			err = r.include(e)
		case "TreeNodesModel":
			r.models(e)
		default:
			// Editors keep their own elements here, but a misspelling would lose a tree.
			for _, tag := range []string{"BehaviorTree", "BehaviourTree", "include"} {
				if strings.EqualFold(e.Tag, tag) {
					err = e.Errorf("<%s> is misspelled: <root> holds <BehaviorTree> and <include>", e.Tag)
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) include(e *markup.Element) error {
	target := strings.ReplaceAll(strings.TrimSpace(e.Attrs.Get("path")), `\`, "/")
	if target == "" {
		return e.Errorf("<include> needs a path")
	}
	if e.Attrs.Get("ros_pkg") != "" {
		return nil // only ROS can find it, so its trees count as defined elsewhere
	}
	return r.file(r.Resolve(e.File, target), e.Pos)
}

func (r *reader) tree(e *markup.Element) error {
	id := cmp.Or(e.Attrs.Get("ID"), "BehaviorTree")
	if other := r.doc.byID[id]; other != nil {
		return e.Errorf("tree %q is already defined at %s", id, other.Pos)
	}
	if len(e.Children) != 1 {
		return e.Errorf("tree %q needs exactly 1 child, but has %d", id, len(e.Children))
	}
	root, err := node(e.Children[0])
	if err != nil {
		return err
	}
	r.doc.byID[id] = &Tree{Pos: e.Pos, ID: id, Root: root}
	r.doc.Trees = append(r.doc.Trees, r.doc.byID[id])
	return nil
}

func node(e *markup.Element) (*Node, error) {
	if slices.Contains([]string{"BehaviorTree", "TreeNodesModel", "include"}, e.Tag) {
		return nil, e.Errorf("<%s> belongs directly in <root>, not inside a tree", e.Tag)
	}
	n := &Node{Pos: e.Pos, ID: e.Tag, Name: e.Attrs.Get("name")}
	if slices.Contains(Categories, Category(e.Tag)) {
		if n.Category, n.ID = Category(e.Tag), e.Attrs.Get("ID"); n.ID == "" {
			return nil, e.Errorf("<%s> needs an ID", e.Tag)
		}
	}
	n.Attrs = slices.DeleteFunc(e.Attrs, func(a markup.Attr) bool { return a.Name == "name" || a.Name == "ID" && a.Value == n.ID })
	for _, c := range e.Children {
		child, err := node(c)
		if err != nil {
			return nil, err
		}
		n.Children = append(n.Children, child)
	}
	return n, nil
}

func (r *reader) models(models *markup.Element) {
	for _, e := range models.Children {
		if !slices.Contains(Categories, Category(e.Tag)) {
			continue
		}
		model := Model{Category: Category(e.Tag)}
		for _, port := range e.Children {
			if name := port.Attrs.Get("name"); strings.HasSuffix(port.Tag, "_port") && !strings.HasPrefix(name, "_") {
				model.Defaults = append(model.Defaults, markup.Attr{Name: name, Value: port.Attrs.Get("default")})
			}
		}
		r.doc.Models[e.Attrs.Get("ID")] = model
	}
}
