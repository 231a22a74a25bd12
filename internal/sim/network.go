package sim

import (
	"errors"
	"time"
)

// callTimeout is how long any caller waits for an answer.
const callTimeout = 2 * time.Second

var errNoAnswer = errors.New("no answer")

type link struct{ from, to *process }

// message is one direction of a call.
type message struct {
	link
	kind  string // such as "create"
	reply bool
}

// network loses, delays, repeats and reorders messages.
type network struct {
	world *world
	// cut holds when each one-way partition ends.
	cut map[link]time.Duration
	// route, if set, lets a script decide a message's fate: one delay for each copy that arrives.
	route func(message) (delays []time.Duration, decided bool)

	sent   int
	newest map[link]int
	// quietAt is when the last delayed message lands.
	quietAt time.Duration
}

// call sends a request, which serve answers at the other end each time that it
// arrives. The caller, if it lives, hears exactly once: an answer or errNoAnswer.
func call[Answer any](from, to *process, kind string, serve func() Answer, hear func(Answer, error)) {
	n, life, heard := &from.world.network, from.life, false
	once := func(answer Answer, err error) {
		if !heard && from.life == life {
			heard = true
			hear(answer, err)
		}
	}
	from.after(callTimeout, func() {
		var none Answer
		once(none, errNoAnswer)
	})
	n.send(message{link{from, to}, kind, false}, func() {
		answer := serve()
		if to.alive { // it may have crashed between the effect and the reply
			n.send(message{link{to, from}, kind, true}, func() { once(answer, nil) })
		}
	})
}

func (n *network) send(m message, arrive func()) {
	n.sent++
	number := n.sent
	for _, delay := range n.fate(m) {
		if delay > callTimeout {
			n.quietAt = max(n.quietAt, n.world.now+delay)
		}
		n.world.after(delay, func() {
			if number < n.newest[m.link] {
				n.world.reach(string(reordering))
			}
			n.newest[m.link] = max(n.newest[m.link], number)
			if m.to.running() {
				arrive()
			} else {
				m.to.after(0, arrive)
			}
		})
	}
}

func (n *network) fate(m message) []time.Duration {
	w := n.world
	if n.route != nil {
		if delays, decided := n.route(m); decided {
			return delays
		}
	}
	if n.cut[m.link] > w.now {
		return nil
	}
	strikes := func(f fault) bool {
		// Allocation's calls are few beside the polls and heartbeats, and matter most.
		weight := 1.0
		if m.kind == "create" || m.kind == "backfill" || m.kind == "confirm" || m.kind == "cancel" || m.kind == "result" {
			weight = 4
		}
		if !w.strikes(f, weight) {
			return false
		}
		w.note("net", "%s: %s, %s to %s", f, m.kind, m.from.name, m.to.name)
		return true
	}
	usual := w.between(time.Millisecond, 20*time.Millisecond)
	switch {
	case m.reply && strikes(lostReply), !m.reply && strikes(lostRequest):
		return nil
	case strikes(longDelay):
		return []time.Duration{n.lateness()}
	case !m.reply && strikes(duplicate):
		return []time.Duration{usual, pick(w, []time.Duration{usual, n.lateness()})}
	}
	return []time.Duration{usual}
}

// lateness is past the call's timeout, often past the lease, and now and then past a stamp's life.
func (n *network) lateness() time.Duration {
	if w := n.world; w.random.IntN(100) == 0 {
		return w.between(time.Minute, 70*time.Second)
	}
	return n.world.between(callTimeout, 10*time.Second)
}
