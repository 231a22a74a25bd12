package kit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/kit/alias"
	"github.com/skirmish/skirmish/kit/bt"
	"github.com/skirmish/skirmish/kit/dirty"
	"github.com/skirmish/skirmish/kit/event"
	"github.com/skirmish/skirmish/kit/fsm"
	"github.com/skirmish/skirmish/kit/loop"
)

func TestAZeroValueWorksOrNamesItsConstructor(t *testing.T) {
	for want, use := range map[string]func() any{
		"with NewTable":   func() any { return new(alias.Table[int]).Draw(rand.NewPCG(1, 2)) },
		"with NewTracker": func() any { return new(dirty.Tracker[int, struct{ Gold int }]).Put(1, struct{ Gold int }{}) },
		"with NewScope":   func() any { return event.Subscribe(new(event.Scope), func(int) {}) },
		"Loop with New":   func() any { return new(loop.Loop[int]).Run(t.Context()) },
		"false false":     func() any { return fmt.Sprint(new(loop.Timer).Stop(), (*loop.Timer)(nil).Stop()) },
		"no states": func() any {
			_, err := new(fsm.Builder[string, int, int]).Build()
			return err
		},
		"dead is unreachable from idle": func() any {
			var builder fsm.Builder[string, int, int]
			builder.State("idle")
			builder.State("dead")
			_, err := builder.Build()
			return err
		},
		`ID="Bite"`: func() any {
			var registry bt.Registry[int]
			var model strings.Builder
			registry.Enum("Near", 1)
			registry.Add(bt.Action("Bite", func(*bt.Context[int]) bt.Status { return bt.Success }))
			err := registry.WriteModel(&model)
			return fmt.Sprint(err, model.String())
		},
	} {
		if got := outcome(use); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

// outcome is what f returns, or panics with.
func outcome(f func() any) (text string) {
	defer func() {
		if reason := recover(); reason != nil {
			text = fmt.Sprint(reason)
		}
	}()
	return fmt.Sprint(f())
}
