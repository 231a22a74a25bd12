package bt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
	"github.com/skirmish/skirmish/kit/internal/mermaid"
)

// Mermaid returns the tree and its subtrees as a Mermaid flowchart.
func (t *Tree[A]) Mermaid() string { return flowchart(t.plan.source, t.plan.tree) }

// Mermaid returns all the trees as a Mermaid flowchart, the main one first.
func (d *Document) Mermaid() string {
	main, err := d.doc.Find("")
	if err != nil {
		return flowchart(d.doc, d.doc.Trees...)
	}
	return flowchart(d.doc, append([]*document.Tree{main}, d.doc.Trees...)...)
}

// chart draws each tree once, in a box. A dotted arrow leads to it from each use.
type chart struct {
	doc          *document.Document
	trees        []*document.Tree
	numbers      map[*document.Tree]int
	nodes        int
	boxes, links strings.Builder
}

func flowchart(doc *document.Document, trees ...*document.Tree) string {
	c := &chart{doc: doc, numbers: map[*document.Tree]int{}}
	for _, tree := range trees {
		c.number(tree)
	}
	for i := 0; i < len(c.trees); i++ { //nolint:intrange // drawing one may add more
		fmt.Fprintf(&c.boxes, "    subgraph t%d[\"%s\"]\n", i, mermaid.Escape(c.trees[i].ID))
		c.node(c.trees[i].Root, fmt.Sprint("r", i))
		c.boxes.WriteString("    end\n")
	}
	return "flowchart TD\n" + c.boxes.String() + c.links.String()
}

func (c *chart) number(tree *document.Tree) int {
	if _, ok := c.numbers[tree]; !ok {
		c.numbers[tree], c.trees = len(c.trees), append(c.trees, tree)
	}
	return c.numbers[tree]
}

func (c *chart) node(n *document.Node, id string) {
	lines := []string{mermaid.Escape(n.ID)}
	if n.Name != "" && n.Name != n.ID {
		lines = append(lines, mermaid.Escape(n.Name))
	}
	for _, a := range n.Attrs {
		if a.Value != "" && (isPort(a.Name) || slices.Contains(reserved, a.Name)) {
			lines = append(lines, mermaid.Escape(a.Name+" = "+a.Value))
		}
	}
	shape := `(["%s"])`
	if n.Category == document.SubTree {
		shape = `[["%s"]]`
	} else if len(n.Children) > 0 {
		shape = `["%s"]`
	}
	fmt.Fprintf(&c.boxes, "        %s"+shape+"\n", id, strings.Join(lines, "<br>"))
	if body := c.doc.Body(n); body != nil {
		fmt.Fprintf(&c.links, "    %s -.-> r%d\n", id, c.number(body))
	}
	for _, child := range n.Children {
		c.nodes++
		childID := fmt.Sprint("n", c.nodes)
		c.node(child, childID)
		fmt.Fprintf(&c.boxes, "        %s --> %s\n", id, childID)
	}
}
