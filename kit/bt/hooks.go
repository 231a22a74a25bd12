package bt

import (
	"fmt"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// hook is a pre- or post-condition. The pre-conditions are in the order they are checked.
type hook int

const (
	failureIf hook = iota
	successIf
	skipIf
	while
	onSuccess
	onFailure
	onHalted
	post
)

var hookNames = [...]string{"_failureIf", "_successIf", "_skipIf", "_while", "_onSuccess", "_onFailure", "_onHalted", "_post"}

// verdicts holds the status that each pre-condition gives in place of a tick.
var verdicts = [...]Status{failureIf: Failure, successIf: Success, skipIf: Skipped, while: Skipped}

type hooks [len(hookNames)]*program

// program is a script with its variables placed on the blackboard.
type program struct {
	*script.Program
	slots []int
}

func (p *program) run(r *runner) error {
	_, err := p.Run(r.board, p.slots)
	return err
}

func (p *program) test(r *runner) (bool, error) {
	v, err := p.Run(r.board, p.slots)
	if err != nil {
		return false, err
	}
	return v.Truth()
}

func tickHooked(r *runner, n *node) Status {
	status := r.verdict(n)
	if status == 0 {
		status = n.kind.tick(r, n)
	} else {
		r.halt(n)
	}
	r.settle(n, status)
	switch status {
	case Success:
		r.runHook(n, onSuccess)
		r.runHook(n, post)
	case Failure:
		r.runHook(n, onFailure)
		r.runHook(n, post)
	}
	return status
}

// verdict returns the status that a pre-condition imposes, or 0. Only _while can stop a running node.
func (r *runner) verdict(n *node) Status {
	h := failureIf
	if r.running(n) {
		h = while
	}
	for ; h <= while; h++ {
		if n.hooks[h] == nil {
			continue
		}
		holds, err := n.hooks[h].test(r)
		if err != nil {
			r.report(n, fmt.Errorf("%s: %w", hookNames[h], err))
			return Failure
		}
		if holds != (h == while) {
			return verdicts[h]
		}
	}
	return 0
}

func (r *runner) runHook(n *node, h hook) {
	if n.hooks[h] == nil {
		return
	}
	if err := n.hooks[h].run(r); err != nil {
		r.report(n, fmt.Errorf("%s: %w", hookNames[h], err))
	}
}
