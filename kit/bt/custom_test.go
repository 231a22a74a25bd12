package bt_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/bt"
)

type point struct{ X, Y int }

func (p *point) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d;%d", &p.X, &p.Y)
	return err
}

type colour uint8

var (
	move = bt.Action("Move", func(c *context) bt.Status {
		to, _ := bt.In[point](c, "to")
		shade, _ := bt.In[colour](c, "colour")
		within, _ := bt.In[time.Duration](c, "within")
		c.Self.log = append(c.Self.log, fmt.Sprint(to, shade, within, c.Now(), c.Delta()))
		bt.Out(c, "at", to)
		return bt.Success
	},
		bt.Input[point]("to", "where <to> go").Required(), bt.Input[colour]("colour", "").Default("RED"),
		bt.Input[time.Duration]("within", ""), bt.Output[point]("at", "")).Describe(`Walks & "runs"`)

	// every lets its child run in every nth tick, and reads its port after the child has run.
	every = bt.Decorator("Every", func(c *context) bt.Status {
		if wait := bt.Memory[int](c); *wait > 0 {
			*wait--
			c.HaltChild(0)
			return bt.Running
		}
		status := c.TickChild(0)
		n, _ := bt.In[int](c, "n")
		*bt.Memory[int](c) = n - 1
		return status
	}, bt.Input[int]("n", "")).OnHalt(func(c *context) { c.Self.log = append(c.Self.log, "-Every") })
)

func TestCustomNodes(t *testing.T) {
	playAll(t, [][2]string{
		{`<Sequence><Move to="1;2" within="1.5" at="{p}"/><Move to="{p}" colour="3" within="" at=""/></Sequence>`,
			"{1 2} 7 1.5ms 100ms 100ms {1 2} 3 0s 100ms 100ms S"},
		{`<Move to="{t}"/>`, "{0 0} 7 0s 100ms 100ms S!"},
		{`<Every n="2" _while="t < 4"><A do="R"/></Every>`, "A R; -A R; A R; -A -Every K"},
		{`<Cooldown/>`, "Cooldown S"},
	}, move, every, actor("Cooldown"))
}

func TestMistakesInATickNameTheirLine(t *testing.T) {
	for want, tick := range map[string]func(*context) bt.Status{
		"xml:2: X: no path":           func(c *context) bt.Status { return c.Fail(errors.New("no path")) },
		"returned Status(0)":          func(*context) bt.Status { return 0 },
		"declares no port typo":       func(c *context) bt.Status { bt.Out(c, "typo", 1); return bt.Success },
		"cannot be written":           func(c *context) bt.Status { bt.Out(c, "n", 1); return bt.Success },
		`"300" does not convert to i`: func(c *context) bt.Status { bt.In[int8](c, "n"); return bt.Success },
	} {
		_, err := spawn(must(compile(file("\n<X n='300'/>"), bt.Action("X", tick, bt.Input[int]("n", ""))))).Tick(step)
		wantError(t, err, want)
	}
	_, err := spawn(must(compile(file("<A/>")))).Tick(-1)
	wantError(t, err, "backwards")
}

func TestMistakesInDefinitions(t *testing.T) {
	tick := func(*context) bt.Status { return bt.Success }
	for want, d := range map[string]bt.Definition[*stage]{
		`already a node "A"`:        actor("A"),
		`already a node "Sequence"`: actor("Sequence"),
		"an ID and a function":      bt.Condition[*stage]("X", nil),
		`port "_x"`:                 bt.Action("X", tick, bt.Input[int]("_x", "")),
		"port x twice":              bt.Action("X", tick, bt.Input[int]("x", ""), bt.Output[int]("x", "")),
	} {
		_, err := compile(file("<A/>"), d)
		wantError(t, err, want)
	}
	_, err := bt.Build[int](bt.Sequence(say.Node(), bt.Sequence()))
	wantError(t, err, "Say is defined for *bt_test.stage, but the tree is for int")
	wantError(t, err, "custom_test.go:")
	wantError(t, err, "Sequence takes at least 1 child")
}

func roundTrip[T comparable](t *testing.T, p player, value T) {
	t.Helper()
	for _, key := range []string{"x", "never mentioned"} {
		bt.Set(p.Agent, key, value)
		if got, ok := bt.Get[T](p.Agent, key); !ok || got != value {
			t.Errorf("%s: stored %v, got %v, %v", key, value, got, ok)
		}
	}
}

func TestBlackboardKeepsGoValues(t *testing.T) {
	p := spawn(must(bt.Build[*stage](bt.ScriptCondition("x == 1500"))))
	roundTrip(t, p, true)
	roundTrip(t, p, "007")
	roundTrip(t, p, float32(0.1))
	roundTrip(t, p, colour(200))
	roundTrip(t, p, uint64(1<<63+1))
	roundTrip(t, p, int64(-1<<62-1))
	roundTrip(t, p, point{1, 2})
	roundTrip(t, p, &point{})
	roundTrip[any](t, p, 2.5)
	roundTrip[fmt.Stringer](t, p, time.UTC)
	roundTrip(t, p, 1500*time.Millisecond)
	p.expect(t, "S")
	if _, ok := bt.Get[uint8](p.Agent, "x"); ok {
		t.Error("1500 fitted a uint8")
	}
	bt.Set(p.Agent, "x", (*point)(nil))
	if _, ok := bt.Get[*point](p.Agent, "x"); ok {
		t.Error("a nil pointer did not unset its entry")
	}
}

func TestTickDoesNotAllocate(t *testing.T) {
	aim := bt.Action("Aim", func(c *context) bt.Status {
		speed, _ := bt.In[float32](c, "speed")
		mode, _ := bt.In[string](c, "mode")
		target, _ := bt.In[*stage](c, "target")
		bt.Out(c, "speed", speed+1000)
		bt.Out(c, "mode", mode)
		bt.Out(c, "target", target)
		*bt.Memory[int](c)++
		return bt.Running
	}, bt.InOut[float32]("speed", ""), bt.InOut[string]("mode", ""), bt.InOut[*stage]("target", ""))
	p := spawn(must(compile(file(`<Sequence _post="n := hp / 2">
		<Precondition if="hp < 0" else="SUCCESS"><A/></Precondition>
		<Switch2 variable="{mode}" case_1="flee" case_2="hunt"><A/><RandomSelector weights="1;{hp}"><Sleep msec="1"/><AlwaysFailure/></RandomSelector><A/></Switch2>
		<Parallel success_count="1"><Aim speed="{=}" mode="{=}" target="{=}"/><Repeat num_cycles="2"><ScriptCondition code="mode == 'hunt' && hp > 3"/></Repeat></Parallel>
	</Sequence>`), aim)))
	if n := testing.AllocsPerRun(20, func() {
		bt.Set(p.Agent, "hp", 1000)
		bt.Set(p.Agent, "mode", "hunt")
		bt.Set(p.Agent, "target", p.stage)
		if must(p.Tick(step)) != bt.Running || must(p.Tick(step)) != bt.Success {
			t.Fatal("the tree took another path")
		}
	}); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func TestTraceChangesNothing(t *testing.T) {
	p := spawn(must(bt.Build[*stage](bt.SequenceWithMemory(
		bt.ForceSuccess(bt.Inverter(bt.Script("x := 1"))),
		bt.Fallback(bt.ForceFailure(bt.Sleep(step)).Named("nap"), actor("A").Node().With("_skipIf", "x")),
	))))
	first := must(p.Trace(step))
	want := `SequenceWithMemory RUNNING
  ForceSuccess SUCCESS
    Inverter FAILURE
      Script SUCCESS
  Fallback RUNNING
    ForceFailure "nap" RUNNING
      Sleep RUNNING
`
	if first.String() != want || !strings.HasSuffix(first[0].File, "custom_test.go") {
		t.Fatalf("from %s:\n%s", first[0].File, first)
	}
	p.expect(t, "F; R")
	if last := must(p.Trace(step)); last[len(last)-1].Status != bt.Skipped || first.String() != want {
		t.Fatal(last)
	}
}

func TestAgentsShareATreeAcrossGoroutines(t *testing.T) {
	tree := must(compile(file(`<SubTree ID="X" n="0"/>|X|<Sequence><Script code="n += 1"/><A do="RS"/><Say text="{n}"/></Sequence>`)))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { spawn(tree).expect(t, "A R; A 1 S; A 2 S") })
	}
	wg.Wait()
}

func TestModelListsTheRegisteredNodes(t *testing.T) {
	var model strings.Builder
	if err := registry(move, every).WriteModel(&model); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`<input_port name="to" type="bt_test.point">where &lt;to&gt; go</input_port>`, `default="RED"`, `<output_port name="at"`,
		`description="Walks &amp; &#34;runs&#34;"`, `<Decorator ID="Every">`, `<Control ID="RandomSelector">`, `type="std::string"`,
	} {
		if !strings.Contains(model.String(), want) {
			t.Errorf("no %s in\n%s", want, &model)
		}
	}
	// An editor saves the model in the tree's file, where it tells Check what each node is.
	saved := strings.Replace(model.String(), "</root>", `<BehaviorTree><Cooldown msec="1"><Every/></Cooldown></BehaviorTree></root>`, 1)
	_, err := must(bt.Parse(saved)).Check()
	wantError(t, err, "Every takes exactly 1 child, but has 0")
}
