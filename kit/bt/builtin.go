package bt

import (
	"fmt"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
)

// gameKinds are built in here but not in BehaviorTree.CPP, so editors must be told of them.
var gameKinds = []*kind{
	{
		id: "RandomSelector", category: document.Control, tick: tickRandomSelector, words: 1, marks: true,
		doc:   "Tries its children in a random order until one succeeds.",
		ports: []Port{weightsPort()},
	},
	{
		id: "Cooldown", category: document.Decorator, tick: tickCooldown, words: 1, remembers: true,
		doc:   "Fails for a while after its child succeeded.",
		ports: []Port{millis("msec")},
	},
}

// builtins holds every built-in kind by its ID.
var builtins = func() map[string]*kind {
	all := map[string]*kind{}
	add := func(category document.Category, kinds ...*kind) {
		for _, k := range kinds {
			k.category, all[k.id] = category, k
		}
	}
	add(document.Control,
		&kind{id: "Sequence", tick: series(Success), settles: true, words: 1},
		&kind{id: "AsyncSequence", tick: pausingSeries(Success), settles: true, words: 1},
		&kind{id: "SequenceWithMemory", tick: series(Success), settles: true, words: 1, remembers: true},
		&kind{id: "ReactiveSequence", tick: reactive(Success)},
		&kind{id: "Fallback", tick: series(Failure), settles: true, words: 1},
		&kind{id: "AsyncFallback", tick: pausingSeries(Failure), settles: true, words: 1},
		&kind{id: "ReactiveFallback", tick: reactive(Failure)},
		&kind{id: "Parallel", tick: tickParallel, words: 2, marks: true, validate: validateThresholds,
			ports: []Port{Input[int]("success_count", "").Default("-1"), Input[int]("failure_count", "").Default("1")}},
		&kind{id: "ParallelAll", tick: tickParallelAll, words: 1, marks: true, validate: validateThresholds,
			ports: []Port{Input[int]("max_failures", "").Default("1")}},
		&kind{id: "IfThenElse", tick: tickIfThenElse, children: [2]int{2, 3}},
		&kind{id: "WhileDoElse", tick: tickWhileDoElse, children: [2]int{2, 3}},
		switchKind(2), switchKind(3), switchKind(4), switchKind(5), switchKind(6),
	)
	add(document.Decorator,
		&kind{id: "Inverter", tick: translate(Failure, Success, Skipped)},
		&kind{id: "ForceSuccess", tick: translate(Success, Success, Skipped)},
		&kind{id: "ForceFailure", tick: translate(Failure, Failure, Skipped)},
		&kind{id: "KeepRunningUntilFailure", tick: translate(Running, Failure, Running)},
		&kind{id: "Repeat", tick: loop(Success), words: 1, ports: []Port{Input[int]("num_cycles", "").Required()}},
		&kind{id: "RetryUntilSuccessful", tick: loop(Failure), words: 1, ports: []Port{Input[int]("num_attempts", "").Required()}},
		&kind{id: "RunOnce", tick: tickRunOnce, words: 1, remembers: true, ports: []Port{Input[bool]("then_skip", "").Default("true")}},
		&kind{id: "Delay", tick: tickDelay, words: 1, ports: []Port{millis("delay_msec")}},
		&kind{id: "Timeout", tick: tickTimeout, words: 1, ports: []Port{millis("msec")}},
		&kind{id: "Precondition", tick: tickPrecondition, ports: []Port{scriptPort("if"), elsePort()}},
	)
	add(document.Action,
		&kind{id: "AlwaysSuccess", tick: func(*runner, *node) Status { return Success }},
		&kind{id: "AlwaysFailure", tick: func(*runner, *node) Status { return Failure }},
		&kind{id: "Sleep", tick: tickDelay, words: 1, ports: []Port{millis("msec")}},
		&kind{id: "Script", tick: tickScript, ports: []Port{scriptPort("code")}},
		&kind{id: "SetBlackboard", tick: tickSetBlackboard, ports: []Port{Input[any]("value", "").Required(), keyPort("output_key")}},
		&kind{id: "UnsetBlackboard", tick: tickUnsetBlackboard, ports: []Port{keyPort("key")}},
	)
	add(document.Condition, &kind{id: "ScriptCondition", tick: tickScriptCondition, ports: []Port{scriptPort("code")}})
	for _, k := range gameKinds {
		add(k.category, k)
	}
	return all
}()

var subTreeKind = &kind{id: "SubTree", category: document.SubTree, tick: translate(Success, Failure, Skipped)}

func switchKind(cases int) *kind {
	k := &kind{id: fmt.Sprint("Switch", cases), tick: tickSwitch, children: [2]int{cases + 1, cases + 1}}
	k.ports = []Port{Input[any]("variable", "").Required()}
	for i := range cases {
		k.ports = append(k.ports, Input[any](fmt.Sprint("case_", i+1), ""))
	}
	return k
}

func millis(name string) Port { return Input[time.Duration](name, "milliseconds").Required() }

func scriptPort(name string) Port { return InOut[string](name, "").written(scriptSyntax).Required() }

func keyPort(name string) Port { return Output[any](name, "").Required() }
