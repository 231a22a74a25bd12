package fsm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/kit/internal/mermaid"
)

// Mermaid returns the machine as a Mermaid state diagram. States and events are
// named as fmt prints them, so give integer types a String method.
func (d *Definition[S, E, A]) Mermaid() string {
	lines := []string{"stateDiagram-v2"}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for i, s := range d.states {
		add(`state "%s" as s%d`, mermaid.Escape(fmt.Sprint(s.name)), i)
	}
	add("[*] --> s0")
	for i, s := range d.states {
		for _, t := range slices.Concat(s.events[:s.own], s.timeouts) {
			if t.to == stay {
				add("s%d --> s%d: %s, staying", i, i, mermaid.Escape(t.label()))
			} else {
				add("s%d --> s%d: %s", i, t.to, mermaid.Escape(t.label()))
			}
		}
	}
	if len(d.fromAny) > 0 {
		add(`state "any state" as any`)
	}
	for _, t := range d.fromAny {
		label := t.label()
		for _, index := range t.except {
			label += fmt.Sprintf(", not from %v", d.states[index].name)
		}
		add("any --> s%d: %s", t.to, mermaid.Escape(label))
	}
	return strings.Join(lines, "\n    ") + "\n"
}
