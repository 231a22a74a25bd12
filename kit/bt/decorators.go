package bt

import (
	"fmt"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// MaxLaps is how often the Repeat and RetryUntilSuccessful nodes of one agent may go
// round in one tick, together. They go on in the next, so no tree can hold up a game.
const MaxLaps = 1024

// Forever is the count of a [Repeat] or [Retry] without end.
const Forever = -1

// translate is a decorator that only renames its child's status.
func translate(success, failure, skipped Status) tickFunc {
	names := [...]Status{Success: success, Failure: failure, Running: Running, Skipped: skipped}
	return func(r *runner, n *node) Status { return names[r.tick(n.children[0])] }
}

// loop runs its child for as long as it gives again. Its word counts the runs.
func loop(again Status) tickFunc {
	return func(r *runner, n *node) Status {
		limit, err := need[int64](r, n, 0)
		if err != nil {
			return r.fail(n, err)
		}
		runs, child := &r.words[n.state], n.children[0]
		for limit == Forever || *runs < limit {
			instant := !r.running(child)
			if status := r.tick(child); !status.done() {
				return status
			} else if status != again {
				return r.finish(n, status)
			}
			if *runs++; *runs == limit {
				break
			}
			if limit == Forever && instant || r.laps == MaxLaps {
				return Running
			}
			r.laps++
		}
		return r.finish(n, again)
	}
}

// The word of a RunOnce is its child's result.
func tickRunOnce(r *runner, n *node) Status {
	result := &r.words[n.state]
	if *result == 0 {
		status := r.tick(n.children[0])
		if status.done() {
			*result = int64(status)
		}
		return status
	}
	skip, err := need[bool](r, n, 0)
	if err != nil {
		return r.fail(n, err)
	}
	if skip {
		return Skipped
	}
	return Status(*result)
}

// deadline returns the time at which n's wait ends, which is fixed when n starts.
// The wait is its first port, and the deadline its word. Without a wait, it is 0.
func deadline(r *runner, n *node) (time.Duration, error) {
	if !r.running(n) {
		wait, err := need[time.Duration](r, n, 0)
		if err != nil {
			return 0, err
		}
		if r.words[n.state] = 0; wait > 0 {
			r.words[n.state] = int64(r.now + wait)
		}
	}
	return time.Duration(r.words[n.state]), nil
}

// tickDelay also serves Sleep, which is a delay without a child.
func tickDelay(r *runner, n *node) Status {
	switch end, err := deadline(r, n); {
	case err != nil:
		return r.fail(n, err)
	case r.now < end:
		return Running
	case len(n.children) == 0:
		return Success
	}
	return r.tick(n.children[0])
}

func tickTimeout(r *runner, n *node) Status {
	switch end, err := deadline(r, n); {
	case err != nil:
		return r.fail(n, err)
	case end != 0 && r.now >= end:
		return r.finish(n, Failure)
	}
	return r.tick(n.children[0])
}

// The word of a Cooldown is the time from which its child may run again.
func tickCooldown(r *runner, n *node) Status {
	if r.now < time.Duration(r.words[n.state]) {
		return Failure
	}
	wait, err := need[time.Duration](r, n, 0)
	if err != nil {
		return r.fail(n, err)
	}
	status := r.tick(n.children[0])
	if status == Success {
		r.words[n.state] = int64(r.now + wait)
	}
	return status
}

func tickPrecondition(r *runner, n *node) Status {
	if !r.running(n.children[0]) {
		holds, err := n.ports[0].script.test(r)
		if err != nil {
			return r.fail(n, fmt.Errorf("if: %w", err))
		}
		if !holds {
			status, err := parseStatus(n.ports[1].value(r))
			if err != nil {
				return r.fail(n, fmt.Errorf("else: %w", err))
			}
			return status
		}
	}
	return r.tick(n.children[0])
}

func elsePort() Port {
	p := Input[Status]("else", "").Default(Failure.String())
	p.check = func(v script.Value) error {
		_, err := parseStatus(v)
		return err
	}
	return p
}

func parseStatus(v script.Value) (Status, error) {
	for s := Success; s <= Skipped; s++ {
		if v.Str == s.String() || v.Kind == script.Number && v.Num == float64(s) {
			return s, nil
		}
	}
	return 0, fmt.Errorf("%q is not SUCCESS, FAILURE, RUNNING or SKIPPED", v)
}
