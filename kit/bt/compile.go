package bt

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
	"github.com/skirmish/skirmish/kit/bt/internal/markup"
	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// maxErrors bounds the mistakes reported at once: a screenful.
const maxErrors = 20

// compiler turns written nodes into compiled ones. It goes on after a mistake, to report the others too.
type compiler struct {
	doc   *document.Document
	kinds map[string]*kind // the game's own
	enums script.Enums
	self  reflect.Type
	needs survey // if set, unknown nodes are noted here and subtrees are not entered

	plan     *plan
	flags    int // how many running flags were handed out
	flagWord int
	programs map[string]*script.Program
	errs     []error
}

func (c *compiler) compile(tree *document.Tree) *plan {
	p := &plan{source: c.doc, tree: tree, keys: map[string]int{}}
	c.plan, c.flags = p, 0
	p.root = c.node(tree.Root, &scope{plan: p, slots: p.keys})
	p.traced = sync.OnceValue(func() *node { return traced(p.root) })
	p.outline = sync.OnceValue(func() *outline { return outlineOf(p) })
	return p
}

func (c *compiler) err() error { return errors.Join(c.errs...) }

func (c *compiler) complain(src *document.Node, format string, args ...any) {
	if len(c.errs) == maxErrors {
		return
	}
	// A subtree is compiled once for each use, and so are its mistakes.
	err := src.Errorf(format, args...)
	if !slices.ContainsFunc(c.errs, func(other error) bool { return other.Error() == err.Error() }) {
		c.errs = append(c.errs, err)
	}
}

func (c *compiler) node(src *document.Node, s *scope) *node {
	n := &node{source: src, kind: c.kindOf(src), hooks: c.hooks(src, s)}
	if n.kind != nil {
		c.checkChildren(src, n.kind)
		c.place(n)
		n.tick = tickOf(n)
	}
	if src.Category == document.SubTree {
		c.subTree(n, s)
		return n
	}
	if n.kind != nil {
		c.bindPorts(n, s)
	}
	for _, child := range src.Children {
		n.children = append(n.children, c.node(child, s))
	}
	if n.kind != nil && n.kind.validate != nil {
		if err := n.kind.validate(n); err != nil {
			c.complain(src, "%s: %w", src.ID, err)
		}
	}
	return n
}

func tickOf(n *node) tickFunc {
	switch {
	case n.hooks != nil:
		return tickHooked
	case n.kind.settles:
		return n.kind.tick
	}
	return tickPlain
}

// kindOf returns what a node's ID stands for, or nil.
func (c *compiler) kindOf(src *document.Node) *kind {
	if src.Category == document.SubTree {
		return subTreeKind
	}
	if k, ok := src.Kind.(*kind); ok {
		if err := k.check(); err != nil {
			c.complain(src, "%w", err)
			return nil
		}
		if k.self != c.self {
			c.complain(src, "%s is defined for %v, but the tree is for %v", src.ID, k.self, c.self)
		}
		return k
	}
	k := cmp.Or(c.kinds[src.ID], builtins[src.ID])
	// No node of the game's can have a port ID, so its tag is a misspelled category.
	_, hasID := src.Attrs.Lookup("ID")
	if model := c.doc.Models[src.ID]; c.needs != nil && !hasID && (k == nil || replaces(model, k)) {
		c.checkChildren(src, &kind{category: c.needs.node(src, model)})
		return nil
	}
	if k == nil {
		c.complain(src, "unknown node %q%s", src.ID, c.hint(src.ID))
	}
	return k
}

// replaces reports whether a file's model describes another node than the game kind of the same ID.
func replaces(model document.Model, k *kind) bool {
	return slices.Contains(gameKinds, k) && slices.ContainsFunc(model.Defaults, func(port markup.Attr) bool { return k.port(port.Name) < 0 })
}

// version3 holds the nodes that version 4 of the format renamed.
var version3 = map[string]string{
	"SequenceStar": "SequenceWithMemory", "SubTreePlus": "SubTree", "RetryUntilSuccesful": "RetryUntilSuccessful",
}

func (c *compiler) hint(id string) string {
	if renamed, ok := version3[id]; ok {
		return "; version 4 calls it " + renamed
	}
	if c.doc.Body(&document.Node{ID: id, Category: document.SubTree}) != nil {
		return fmt.Sprintf("; a tree is used as <SubTree ID=%q/>", id)
	}
	for _, category := range document.Categories {
		if strings.EqualFold(string(category), id) {
			return fmt.Sprintf("; did you mean <%s>?", category)
		}
	}
	for _, kinds := range []map[string]*kind{c.kinds, builtins} {
		for known := range kinds {
			if strings.EqualFold(known, id) {
				return fmt.Sprintf("; did you mean %q?", known)
			}
		}
	}
	return ""
}

func (c *compiler) checkChildren(src *document.Node, k *kind) {
	fewest, most, want := 0, 0, "no children"
	switch {
	case k.children[0] != k.children[1]:
		fewest, most, want = k.children[0], k.children[1], fmt.Sprintf("%d or %d children", k.children[0], k.children[1])
	case k.children[0] > 0:
		fewest, most, want = k.children[0], k.children[1], fmt.Sprintf("exactly %d children", k.children[0])
	case k.category == document.Decorator:
		fewest, most, want = 1, 1, "exactly 1 child"
	case k.category == document.Control:
		fewest, most, want = 1, math.MaxInt, "at least 1 child"
	}
	if has := len(src.Children); has < fewest || has > most {
		c.complain(src, "%s takes %s, but has %d", src.ID, want, has)
	}
}

// place gives a node its share of each agent's state.
func (c *compiler) place(n *node) {
	p := c.plan
	if c.flags%64 == 0 {
		c.flagWord = p.words
		p.words++
	}
	n.flagWord, n.flag = c.flagWord, 1<<(c.flags%64)
	c.flags++
	n.state = p.words
	p.words += n.kind.words
	if n.kind.marks {
		p.words += (len(n.source.Children) + 63) / 64
	}
	n.stateEnd = p.words
	if n.kind.self != nil {
		n.memory = p.memories
		p.memories++
	}
}

func (c *compiler) subTree(n *node, outer *scope) {
	src := n.source
	inner := &scope{plan: c.plan, parent: outer, slots: map[string]int{}}
	remap := func(a markup.Attr) {
		if key, ok := reference(a.Name, a.Value); ok {
			inner.slots[a.Name] = outer.slot(key)
		} else {
			inner.create(a.Name, c.enums.Argument(a.Value))
		}
	}
	if text := src.Attrs.Get(autoremap); text != "" {
		var err error
		if inner.autoremap, err = script.Str(text).Truth(); err != nil {
			c.complain(src, "%s: %s: %w", src.ID, autoremap, err)
		}
	}
	for _, a := range src.Attrs {
		if isPort(a.Name) {
			remap(a)
		}
	}
	if model := c.doc.Models[src.ID]; model.Category == document.SubTree && !inner.autoremap {
		for _, port := range model.Defaults {
			if _, given := inner.slots[port.Name]; given {
				continue
			}
			if port.Value == "" {
				c.complain(src, "subtree %q needs the port %s, for which its model has no default", src.ID, port.Name)
			}
			remap(port)
		}
	}
	switch body := c.doc.Body(src); {
	case body == nil && c.needs != nil:
		c.needs.subTree(src)
	case body == nil:
		c.complain(src, "unknown subtree %q", src.ID)
	case c.needs == nil:
		n.children = []*node{c.node(body.Root, inner)}
	}
}
