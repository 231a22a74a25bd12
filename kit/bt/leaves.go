package bt

import (
	"fmt"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

func tickScript(r *runner, n *node) Status {
	if err := n.ports[0].script.run(r); err != nil {
		return r.fail(n, err)
	}
	return Success
}

func tickScriptCondition(r *runner, n *node) Status {
	holds, err := n.ports[0].script.test(r)
	if err != nil {
		return r.fail(n, err)
	}
	return statusOf(holds)
}

func tickSetBlackboard(r *runner, n *node) Status {
	value := n.ports[0].value(r)
	if value.Kind == script.Unset {
		return r.fail(n, fmt.Errorf("value: %s is not set", n.ports[0].key))
	}
	if err := value.Store(&r.board[n.ports[1].slot]); err != nil {
		return r.fail(n, fmt.Errorf("%s: %w", n.ports[1].key, err))
	}
	return Success
}

func tickUnsetBlackboard(r *runner, n *node) Status {
	r.board[n.ports[0].slot] = script.Value{}
	return Success
}
