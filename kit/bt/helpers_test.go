package bt_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/bt"
)

// stage is an agent whose leaves, A to D, play the statuses in their port and log themselves.
type stage struct{ log []string }

type context = bt.Context[*stage]

const step = 100 * time.Millisecond

var letters = map[byte]bt.Status{'S': bt.Success, 'F': bt.Failure, 'R': bt.Running, 'K': bt.Skipped}

// actor gives the next letter of "do" in each tick, and the last from then on.
func actor(id string) bt.Definition[*stage] {
	return bt.Action(id, func(c *context) bt.Status {
		plays, _ := bt.In[string](c, "do")
		ticks := bt.Memory[int](c)
		*ticks++
		c.Self.log = append(c.Self.log, id)
		return letters[plays[min(*ticks, len(plays))-1]]
	}, bt.Input[string]("do", "").Default("S")).
		OnHalt(func(c *context) { c.Self.log = append(c.Self.log, "-"+id) })
}

var say = bt.Action("Say", func(c *context) bt.Status {
	text, ok := bt.In[string](c, "text")
	if !ok {
		text = "unset"
	}
	c.Self.log = append(c.Self.log, text)
	return bt.Success
}, bt.Input[string]("text", ""))

func registry(more ...bt.Definition[*stage]) *bt.Registry[*stage] {
	r := bt.NewRegistry(actor("A"), actor("B"), actor("C"), actor("D"), say)
	r.Add(more...)
	r.Enum("RED", 7)
	return r
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// file wraps nodes as the tree Main. A later tree follows a "|Name|" in the text.
func file(nodes string) string {
	parts := strings.Split("Main|"+strings.ReplaceAll(nodes, "||", "\x00"), "|")
	text := `<root main_tree_to_execute="Main">`
	for i := 0; i+1 < len(parts); i += 2 {
		text += `<BehaviorTree ID="` + parts[i] + `">` + parts[i+1] + `</BehaviorTree>`
	}
	return strings.ReplaceAll(text, "\x00", "||") + `</root>`
}

func compile(xml string, more ...bt.Definition[*stage]) (*bt.Tree[*stage], error) {
	doc, err := bt.Parse(xml)
	if err != nil {
		return nil, err
	}
	return registry(more...).Compile(doc, "")
}

type player struct {
	*bt.Agent[*stage]
	*stage
	// revive, if set, replaces the agent before each tick.
	revive func(*bt.Agent[*stage]) *bt.Agent[*stage]
}

func spawn(tree *bt.Tree[*stage]) player {
	s := &stage{}
	return player{Agent: tree.NewAgent(s, rand.New(rand.NewPCG(1, 2))), stage: s}
}

// spawnRestored is a player whose every tick is taken by a new agent, restored from the last.
func spawnRestored(tree *bt.Tree[*stage]) player {
	s, rng := &stage{}, rand.New(rand.NewPCG(1, 2))
	return player{tree.NewAgent(s, rng), s, func(old *bt.Agent[*stage]) *bt.Agent[*stage] {
		fresh := tree.NewAgent(s, rng)
		return must(fresh, fresh.Restore(must(old.Snapshot())))
	}}
}

// expect ticks once for each part of want, such as "A B R; -B F": what was logged, then
// the status's letter, then "!" for an error. The entry t holds the tick's number, from 1.
func (p player) expect(t *testing.T, want string) {
	t.Helper()
	var got []string
	for i := range strings.Count(want, ";") + 1 {
		if p.log = nil; p.revive != nil {
			p.Agent = p.revive(p.Agent)
		}
		bt.Set(p.Agent, "t", i+1)
		status, err := p.Tick(step)
		letter := string("SFRK"[status-bt.Success])
		if err != nil {
			letter += "!"
		}
		got = append(got, strings.Join(append(p.log, letter), " "))
	}
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func playAll(t *testing.T, cases [][2]string, more ...bt.Definition[*stage]) {
	for _, c := range cases {
		t.Run(c[0], func(t *testing.T) {
			tree, err := compile(file(c[0]), more...)
			if err != nil {
				t.Fatal(err)
			}
			spawn(tree).expect(t, c[1])
			spawnRestored(tree).expect(t, c[1])
		})
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
