package bt_test

import (
	"math"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/kit/bt"
)

func TestControls(t *testing.T) {
	playAll(t, [][2]string{
		{`<Sequence><A/><B do="RFS"/><C/></Sequence>`, "A B R; B F; A B C S"},
		{`<Sequence><A do="K"/><B do="RKS"/></Sequence>`, "A B R; B K; A B S"},
		{`<Sequence><A/><B do="RK"/></Sequence>`, "A B R; B S"},
		{`<AsyncSequence><A/><B do="RS"/><C/></AsyncSequence>`, "A R; B R; B C S"},
		{`<SequenceWithMemory><A/><B do="FS"/><C/></SequenceWithMemory>`, "A B F; B C S; A B C S"},
		{`<SequenceWithMemory _while="t != 2"><A/><B do="R"/></SequenceWithMemory>`, "A B R; -B K; B R"},
		{`<Sequence _while="t != 2"><A/><B do="R"/></Sequence>`, "A B R; -B K; A B R"},
		{`<ReactiveSequence><A do="SSFS"/><B do="RRS"/></ReactiveSequence>`, "A B R; A B R; A -B F; A B S"},
		{`<ReactiveSequence><A do="SR"/><B do="R"/></ReactiveSequence>`, "A B R; A -B R; A R"},
		{`<ReactiveSequence><A do="K"/><B do="KS"/></ReactiveSequence>`, "A B K; A B S"},
		{`<Fallback><A do="F"/><B do="RSF"/><C do="F"/></Fallback>`, "A B R; B S; A B C F"},
		{`<Fallback><A do="K"/><B do="KF"/></Fallback>`, "A B K; A B F"},
		{`<AsyncFallback><A do="F"/><B/></AsyncFallback>`, "A R; B S"},
		{`<ReactiveFallback><A do="FSF"/><B do="RF"/></ReactiveFallback>`, "A B R; A -B S; A B F"},
		{`<Parallel><A/><B do="RS"/></Parallel>`, "A B R; B S; A B S"},
		{`<Parallel><A do="RF"/><B do="R"/></Parallel>`, "A B R; A -B F"},
		{`<Parallel success_count="1"><A do="R"/><B/><C/></Parallel>`, "A B -A S"},
		{`<Parallel success_count="2" failure_count="-1"><A do="F"/><B do="RF"/><C do="R"/></Parallel>`, "A B C R; B -C F"},
		{`<Parallel success_count="-2" failure_count="2"><A do="F"/><B/><C/></Parallel>`, "A B C S"},
		{`<Parallel><A do="K"/><B do="SK"/></Parallel>`, "A B S; A B S"},
		{`<Parallel success_count="1"><A do="K"/><B do="K"/></Parallel>`, "A B K"},
		{`<Parallel success_count="{t}"><A do="R"/></Parallel>`, "A R; -A F!"},
		{`<ParallelAll><A do="FS"/><B do="RS"/><C do="K"/></ParallelAll>`, "A B C R; B C F; A B C S"},
		{`<ParallelAll max_failures="2"><A do="FK"/><B do="SK"/></ParallelAll>`, "A B S; A B K"},
		{`<IfThenElse><A do="RSF"/><B do="RS"/><C do="F"/></IfThenElse>`, "A R; A B R; B S; A C F"},
		{`<IfThenElse><A do="FK"/><B/></IfThenElse>`, "A F; A K"},
		{`<WhileDoElse><A do="SFS"/><B do="RS"/><C do="R"/></WhileDoElse>`, "A B R; A -B C R; A -C B S"},
		{`<WhileDoElse><A do="SF"/><B do="R"/></WhileDoElse>`, "A B R; A -B F"},
		{`<Switch2 variable="{t}" case_1="2.0" case_2="1"><A do="R"/><B do="R"/><C/></Switch2>`, "B R; -B A R; -A C S"},
		{`<Switch2 variable="{unset}" case_1="" case_2="{unset}"><A/><B/><C/></Switch2>`, "C S"},
		{`<Switch3 variable="go" case_1="Go" case_3="go"><A/><B/><C/><D/></Switch3>`, "C S"},
		{`<Switch6 variable="7" case_6="RED"><A/><A/><A/><A/><A/><B/><C/></Switch6>`, "B S"},
		{`<RandomSelector weights="0; 1"><A/><B do="RF"/></RandomSelector>`, "B R; B F"},
		{`<RandomSelector weights="1e-9;{t}"><A do="SKK"/><B do="FFK"/></RandomSelector>`, "B A S; B A F; B A K"},
		{`<RandomSelector weights="{unset}"><A/></RandomSelector>`, "F!"},
	})
}

func TestDecoratorsAndLeaves(t *testing.T) {
	playAll(t, [][2]string{
		{`<Inverter><A do="SFRK"/></Inverter>`, "A F; A S; A R; A K"},
		{`<ForceSuccess><A do="SFRK"/></ForceSuccess>`, "A S; A S; A R; A K"},
		{`<ForceFailure><A do="SFRK"/></ForceFailure>`, "A F; A F; A R; A K"},
		{`<KeepRunningUntilFailure><A do="SRKF"/></KeepRunningUntilFailure>`, "A R; A R; A R; A F"},
		{`<Repeat num_cycles="3"><A do="SRSSSFS"/></Repeat>`, "A A R; A A S; A A F; A A A S"},
		{`<Repeat num_cycles="0"><A/></Repeat>`, "S"},
		{`<Repeat num_cycles="2"><A do="SKS"/></Repeat>`, "A A K; A S"},
		{`<Repeat num_cycles="-1"><A do="SRSRF"/></Repeat>`, "A R; A R; A A R; A F"},
		{`<RetryUntilSuccessful num_attempts="2"><A do="FFFS"/></RetryUntilSuccessful>`, "A A F; A A S"},
		{`<RetryUntilSuccessful num_attempts="2" _while="t != 2"><A do="FRF"/></RetryUntilSuccessful>`, "A A R; -A K; A A F"},
		{`<RunOnce><A do="RF"/></RunOnce>`, "A R; A F; K"},
		{`<RunOnce then_skip="false"><A do="KFS"/></RunOnce>`, "A K; A F; F"},
		{`<Delay delay_msec="200"><A do="RS"/></Delay>`, "R; R; A R; A S; R"},
		{`<Timeout msec="200"><A do="RRRS"/></Timeout>`, "A R; A R; -A F; A R; A S"},
		{`<Timeout msec="0"><A do="R"/></Timeout>`, "A R; A R"},
		{`<Sleep msec="150"/>`, "R; R; S; R"},
		{`<Sleep msec="150" _while="t != 2"/>`, "R; K; R; R; S"},
		{`<Sleep msec="0"/>`, "S"},
		{`<Sleep msec="{unset}"/>`, "F!"},
		{`<Cooldown msec="200"><A do="FRS"/></Cooldown>`, "A F; A R; A S; F; A S"},
		{`<Precondition if="t == 2"><A do="RS"/></Precondition>`, "F; A R; A S; F"},
		{`<Precondition if="false" else="SKIPPED"><A/></Precondition>`, "K"},
		{`<Precondition if="t > 1" else="RUNNING"><A/></Precondition>`, "R; A S"},
		{`<Sequence><AlwaysSuccess/><A/><AlwaysFailure/><B/></Sequence>`, "A F"},
		{`<Sequence><Script code="x := t * 2"/><ScriptCondition code="x > 2"/></Sequence>`, "F; S"},
		{`<Fallback><Script code="x = 1"/><ScriptCondition code="x"/><A/></Fallback>`, "A S!"},
		{`<Sequence><SetBlackboard output_key="x" value="hi"/><SetBlackboard output_key="{y}" value="{x}"/>
			<UnsetBlackboard key="x"/><Say text="{x}"/><Say text="{y}"/></Sequence>`, "unset hi S"},
		{`<SetBlackboard output_key="t" value="word"/>`, "F!"},
	})
}

func TestPreAndPostConditions(t *testing.T) {
	const noted = ` _onSuccess="n += 's'" _onFailure="n += 'f'" _onHalted="n += 'h'" _post="n += 'p'"/></ForceSuccess></Parallel></Sequence>`
	const note = `<Sequence><RunOnce><Script code="n := '>'"/></RunOnce><Parallel><Repeat num_cycles="-1"><Say text="{n}"/></Repeat><ForceSuccess>`
	playAll(t, [][2]string{
		{`<A do="RS" _skipIf="t != 2"/>`, "K; A R; A S; K"},
		{`<A do="RF" _successIf="t != 2"/>`, "S; A R; A F; S"},
		{`<A do="RS" _failureIf="t != 2"/>`, "F; A R; A S; F"},
		{`<A do="R" _while="t == 2"/>`, "K; A R; -A K; K"},
		{`<A _while="t > 4" _skipIf="t < 4" _successIf="t < 3" _failureIf="t < 2"/>`, "F; S; K; K; A S"},
		{`<A do="R" _while="t == 1 || unset"/>`, "A R; -A F!"},
		{`<A _post="unset += 1"/>`, "A S!"},
		{note + `<A do="RS"` + noted, "> A R; > A R; >sp R"},
		{note + `<A do="F"` + noted, "> A R; >fp R"},
		{note + `<A _successIf="true"` + noted, "> R; >sp R"},
		{note + `<A do="R" _while="t == 1"` + noted, "> A R; > -A R; >h R; >h R"},
	})
}

func TestPortsAndSubtrees(t *testing.T) {
	const set = `<Sequence><Script code="text := 'outer'; _own := 1"/>`
	playAll(t, [][2]string{
		{set + `<Say text="{=}"/><Say text=" { text } "/><Say text="@text"/><Say text="{}"/><Say/></Sequence>`, "outer outer @text {} unset S"},
		{set + `<SubTree ID="X"/></Sequence>|X|<Sequence><Say text="{text}"/><Say text="{@text}"/></Sequence>`, "unset outer S"},
		{set + `<SubTree ID="X" v="{text}"/><Say text="{text}"/></Sequence>|X|<Script code="v += '!'"/>`, "outer! S"},
		{set + `<SubTree ID="X" text="{=}"/><SubTree ID="X" text="own"/></Sequence>|X|<Say text="{text}"/>`, "outer own S"},
		{set + `<SubTree ID="X" _autoremap="true"/><Say text="{made}"/></Sequence>|X|
			<Sequence><Say text="{text}"/><Say text="{_own}"/><Script code="made := 5"/></Sequence>`, "outer unset 5 S"},
		{set + `<SubTree ID="X" _autoremap="1" text="own"/><Say text="{text}"/></Sequence>|X|<Say text="{text}"/>`, "own outer S"},
		{`<Sequence><SubTree ID="X"/><Say text="{g}"/></Sequence>|X|<SubTree ID="Y"/>|Y|<Script code="@g := @t + RED"/>`, "8 S"},
		{`<SubTree ID="X"/>|X|<Repeat num_cycles="@t"><A/></Repeat>`, "A S; A A S"},
		{`<SubTree ID="X" on="true" n="2"/>|X|<Repeat num_cycles="{n}" _while="on && n + 1 == 3"><A/></Repeat>`, "A A S"},
		{`<Sequence><SubTree ID="X"/><SubTree ID="X"/></Sequence>|X|<RunOnce><A/></RunOnce>`, "A A S; K"},
		{`<SubTree ID="X" _while="t == 1"/>|X|<A do="R"/>`, "A R; -A K"},
	})
}

func TestLoopsShareOneBudget(t *testing.T) {
	p := spawn(must(bt.Build[*stage](bt.Repeat(100, bt.Repeat(100, actor("A").Node())))))
	for ticks, before := 1, 0; ; ticks++ {
		status := must(p.Tick(step))
		if len(p.log)-before > bt.MaxLaps+1 {
			t.Fatalf("%d laps in one tick", len(p.log)-before)
		}
		if before = len(p.log); status != bt.Running {
			if before != 100*100 || ticks != 10 {
				t.Fatalf("%d laps in %d ticks", before, ticks)
			}
			return
		}
	}
}

func TestRandomSelectorFollowsItsWeights(t *testing.T) {
	tree := must(bt.Build[*stage](bt.RandomSelector([]float64{1, 0, 2.5, 1.5}, actor("A").Node(), actor("B").Node(), actor("C").Node(), actor("D").Node())))
	const draws = 20000
	play := func() string {
		p := spawn(tree)
		for range draws {
			must(p.Tick(step))
		}
		return strings.Join(p.log, "")
	}
	log := play()
	for id, want := range map[string]float64{"A": 0.2, "B": 0, "C": 0.5, "D": 0.3} {
		if got := float64(strings.Count(log, id)) / draws; math.Abs(got-want) > want/20 {
			t.Errorf("%s was drawn %v of the time, want %v", id, got, want)
		}
	}
	if play() != log {
		t.Error("one seed gave two results")
	}
	_, err := tree.NewAgent(&stage{}, nil).Tick(step)
	wantError(t, err, "needs a generator")
}

func TestWideControlsKeepEveryChildApart(t *testing.T) {
	children := strings.Repeat(`<A/>`, 150) + `<B do="RS"/>`
	for _, id := range []string{"Parallel", "ParallelAll", "Sequence"} {
		spawn(must(compile(file("<"+id+">"+children+"</"+id+">")))).expect(t, strings.Repeat("A ", 150)+"B R; B S")
	}
}
