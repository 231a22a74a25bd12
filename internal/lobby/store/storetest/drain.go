package storetest

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// phaseAfter sends a heartbeat of node a, and returns the phase that is stored then.
func (f *fixture) phaseAfter(instance string, starts int64, said protocol.Phase) protocol.Phase {
	f.Helper()
	lease, err := f.Heartbeat(f.Context(), "a", protocol.Heartbeat{URL: "http://a", Instance: instance, Starts: starts, Phase: said})
	f.check(err)
	nodes := f.nodes()
	f.equal([]bool{lease.Drain, nodes[0].Lost}, []bool{nodes[0].Phase != protocol.Serving, nodes[0].Phase == protocol.Stopped})
	return nodes[0].Phase
}

func (f *fixture) nodes() []store.NodeLease {
	f.Helper()
	page, err := f.Nodes(f.Context(), store.Paging{Limit: 10})
	f.check(err)
	return page.Items
}

var drainTests = map[string]func(*fixture){
	"an operator's drain lasts until the node starts again": func(f *fixture) {
		f.refused(f.Drain(f.Context(), "a", ""), store.ErrUnknownNode)
		f.equal(f.phaseAfter("one", 1, protocol.Serving), protocol.Serving)
		f.check(f.Drain(f.Context(), "a", "a new kernel"))
		f.equal(f.published().Nodes[0].Phase, protocol.Draining)
		f.check(f.Drain(f.Context(), "a", "a repeat"))
		f.equal(f.phaseAfter("one", 1, protocol.Serving), protocol.Draining)
		f.equal(f.phaseAfter("one", 2, protocol.Serving), protocol.Serving)

		log, err := f.Actions(f.Context(), store.ActionFilter{Kind: store.DrainNode}, store.Paging{Limit: 10})
		f.check(err)
		f.equal([]any{len(log.Items), log.Items[0].NodeID, log.Items[0].Reason}, []any{1, "a", "a new kernel"})
	},

	"a late heartbeat does not revive a stopped node, and another takes its id at once": func(f *fixture) {
		f.equal(f.phaseAfter("one", 1, protocol.Draining), protocol.Draining)
		f.equal(f.phaseAfter("one", 1, protocol.Stopped), protocol.Stopped)
		f.equal(f.phaseAfter("one", 1, protocol.Draining), protocol.Stopped)
		f.equal(f.phaseAfter("one", 1, protocol.Serving), protocol.Stopped)
		f.equal(f.phaseAfter("two", 1, protocol.Serving), protocol.Serving)
	},

	"a stopped node is forgotten after an hour": func(f *fixture) {
		f.phaseAfter("one", 1, protocol.Stopped)
		f.sweep(0)
		f.sweep(time.Hour)
		f.equal(len(f.nodes()), 1)
		f.sweep(time.Second)
		f.equal(len(f.nodes()), 0)
	},
}
