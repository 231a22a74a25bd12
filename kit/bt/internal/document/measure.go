package document

import "slices"

// Limits on a tree with each use of a subtree written out. A few lines of subtrees
// that use each other twice would otherwise fill any memory.
const (
	// MaxDepth bounds nesting, and so the stack of a tick. Real trees stay under 30.
	MaxDepth = 128
	// MaxNodes bounds the nodes. Real trees have hundreds.
	MaxNodes = 1 << 16
)

// extent is the size of a node with all that is below it.
type extent struct{ depth, nodes, bytes int }

type measurer struct {
	doc   *Document
	known map[*Tree]extent
	chain []*Tree
}

// measure refuses trees that hold a cycle of subtrees or would expand past the limits.
// It expands nothing.
func (d *Document) measure() error {
	m := measurer{doc: d, known: map[*Tree]extent{}}
	for _, tree := range d.Trees {
		if _, err := m.tree(tree, 1); err != nil {
			return err
		}
	}
	return nil
}

func (m *measurer) tree(tree *Tree, level int) (extent, error) {
	if size, ok := m.known[tree]; ok {
		return size, nil
	}
	m.chain = append(m.chain, tree)
	size, err := m.node(tree.Root, level)
	m.chain, m.known[tree] = m.chain[:len(m.chain)-1], size
	return size, err
}

func (m *measurer) node(n *Node, level int) (extent, error) {
	size := extent{depth: 1, nodes: 1}
	attrs := n.Attrs
	if n.Category == SubTree {
		attrs = slices.Concat(attrs, m.doc.Models[n.ID].Defaults)
	}
	for _, a := range attrs {
		size.bytes += len(a.Name) + len(a.Value) + 1
	}
	add := func(below extent, err error) error {
		size = extent{max(size.depth, below.depth+1), size.nodes + below.nodes, size.bytes + below.bytes}
		switch {
		case err != nil:
			return err
		case level+size.depth-1 > MaxDepth:
			return n.Errorf("nodes are nested more than %d deep, counting subtrees", MaxDepth)
		case size.nodes > MaxNodes:
			return n.Errorf("%s expands to more than %d nodes, counting each use of a subtree", n.ID, MaxNodes)
		case size.bytes > MaxBytes:
			return n.Errorf("%s expands to more than %d MiB of attributes, counting each use of a subtree", n.ID, MaxBytes>>20)
		}
		return nil
	}
	if err := add(extent{}, nil); err != nil {
		return size, err
	}
	if body := m.doc.Body(n); body != nil {
		if at := slices.Index(m.chain, body); at >= 0 {
			return size, n.Errorf("cycle of subtrees: %s, then %s again", list(m.chain[at:]), body.ID)
		}
		if err := add(m.tree(body, level+1)); err != nil {
			return size, err
		}
	}
	for _, child := range n.Children {
		if err := add(m.node(child, level+1)); err != nil {
			return size, err
		}
	}
	return size, nil
}
