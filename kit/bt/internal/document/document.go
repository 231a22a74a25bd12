// Package document reads BehaviorTree.CPP's version 4 files into trees of named
// nodes. It owns the layout of a file, includes, and how subtrees refer to each
// other. What a node means is left to package bt.
package document

import (
	"slices"
	"strings"

	"github.com/skirmish/skirmish/kit/bt/internal/markup"
)

// Category is the family of a node, spelled as its XML tag.
type Category string

// The categories. A node written as <X/> has none until X is looked up.
const (
	Action    Category = "Action"
	Condition Category = "Condition"
	Decorator Category = "Decorator"
	Control   Category = "Control"
	SubTree   Category = "SubTree"
)

// Categories holds them all.
var Categories = []Category{Action, Condition, Decorator, Control, SubTree}

// Node is a node as it was written.
type Node struct {
	markup.Pos
	ID, Name string
	Category Category
	Attrs    markup.Attrs // all but ID and name
	Children []*Node

	// Only a node that was built in Go has these.
	Body *Tree // of a subtree
	Kind any   // what the ID stands for
}

// Tree is a <BehaviorTree>.
type Tree struct {
	markup.Pos
	ID   string
	Root *Node
}

// Model is what a <TreeNodesModel> says of a node or subtree.
type Model struct {
	Category Category
	Defaults markup.Attrs // every port, with an empty value if it has no default
}

// Document is one or more files, with all that they include. Its trees hold no cycle
// and expand within the limits.
type Document struct {
	Trees  []*Tree // in the order they were read
	Models map[string]Model

	byID  map[string]*Tree
	first markup.Pos // the first file's <root>
	main  string     // its main_tree_to_execute
}

// Of returns a document of one tree.
func Of(tree *Tree) (*Document, error) {
	d := &Document{Trees: []*Tree{tree}}
	return d, d.measure()
}

// Body returns the tree that a subtree node runs, or nil if it is not one or the tree is missing.
func (d *Document) Body(n *Node) *Tree {
	if n.Category != SubTree || n.Body != nil {
		return n.Body
	}
	return d.byID[n.ID]
}

// Find returns the tree with the ID. An empty ID means the first file's
// main_tree_to_execute, or else its one tree that no other uses.
func (d *Document) Find(id string) (*Tree, error) {
	if len(d.Trees) == 0 {
		return nil, d.first.Errorf("there is no <BehaviorTree>")
	}
	if id == "" {
		id = d.main
	}
	if id != "" {
		if d.byID[id] == nil {
			return nil, d.first.Errorf("there is no tree %q, only %s", id, list(d.Trees))
		}
		return d.byID[id], nil
	}
	used := map[*Tree]bool{}
	for _, tree := range d.Trees {
		tree.Root.Walk(func(n *Node) { used[d.Body(n)] = true })
	}
	unused := slices.DeleteFunc(slices.Clone(d.Trees), func(t *Tree) bool { return used[t] })
	own := slices.DeleteFunc(slices.Clone(unused), func(t *Tree) bool { return t.File != d.first.File })
	for _, candidates := range [][]*Tree{d.Trees, own, unused} {
		if len(candidates) == 1 {
			return candidates[0], nil
		}
	}
	return nil, d.first.Errorf("set main_tree_to_execute to one of %s", list(d.Trees))
}

// NamesMain reports whether the first file has a main_tree_to_execute.
func (d *Document) NamesMain() bool { return d.main != "" }

// Walk visits n and its descendants, parents first. It does not enter subtrees.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

func list(trees []*Tree) string {
	ids := make([]string, len(trees))
	for i, tree := range trees {
		ids[i] = tree.ID
	}
	return strings.Join(ids, ", ")
}
