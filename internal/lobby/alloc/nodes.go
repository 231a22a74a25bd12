package alloc

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// answerLife is how long a capacity answer is used. Asking twice as often
	// keeps a fresh one at hand, so that no room waits for the question.
	answerLife = time.Second
	askEvery   = answerLife / 2
	// maxRooms caps what a node claims, so that products of two claims fit an int64.
	maxRooms = 1 << 30
)

// node is a node that has a lease and an address, and its last word on its capacity.
type node struct {
	store.Node

	capacity    protocol.Capacity
	expires     time.Duration
	unreachable bool // the last question failed
	asking      bool
	askDue      time.Duration

	// Rooms that the answer does not count: those chosen for the node whose create
	// is not yet sent, and those sent since it was asked.
	chosen        int
	sent, counted int

	// An attempt that comes to nothing rests the node, for longer each time. Until one
	// succeeds it then gets one create at a time, so that it cannot take every slot.
	rest  backOff
	slots int

	doubtful  int // attempts that are unconfirmed, or about to be abandoned
	questions int
}

func (m *Machine) find(id string) (index int, found bool) {
	return slices.BinarySearchFunc(m.nodes, id, func(n *node, id string) int { return strings.Compare(n.ID, id) })
}

func (m *Machine) node(id string) *node {
	if i, found := m.find(id); found {
		return m.nodes[i]
	}
	return nil
}

func (m *Machine) observeNode(stored store.Node) {
	i, found := m.find(stored.ID)
	switch {
	case stored.Lost || stored.URL == "":
		if found {
			m.nodes = slices.Delete(m.nodes, i, i+1)
		}
	case !found:
		m.nodes = slices.Insert(m.nodes, i, &node{Node: stored})
	case m.nodes[i].Instance != stored.Instance || m.nodes[i].Starts != stored.Starts || m.nodes[i].URL != stored.URL:
		m.nodes[i] = &node{Node: stored} // it has restarted or moved, so its stamp is worthless
	default:
		m.nodes[i].Phase = stored.Phase
	}
}

// forgetUnlisted drops the nodes that a sweep does not list, as after a restore. They would never be found lost.
func (m *Machine) forgetUnlisted(swept []store.Node) {
	listed := make(map[string]bool, len(swept))
	for i := range swept {
		listed[swept[i].ID] = true
	}
	m.nodes = slices.DeleteFunc(m.nodes, func(n *node) bool { return !listed[n.ID] })
}

func (n *node) ask(now time.Duration) *Capacity {
	n.asking, n.askDue = true, now+askEvery
	return &Capacity{Call: Call{Node: n.ID, URL: n.URL, node: n}, sent: n.sent}
}

func (n *node) answered(t *Capacity, now time.Duration) {
	n.asking, n.unreachable = false, t.Err != nil
	if n.unreachable {
		n.expires = 0
		return
	}
	n.capacity, n.expires, n.counted = t.Answer, now+answerLife, t.sent
	n.capacity.MaxRooms = min(n.capacity.MaxRooms, maxRooms)
	n.capacity.ActiveRooms = min(max(n.capacity.ActiveRooms, 0), maxRooms)
}

// refused voids the node's answer until its next: it has the last word.
func (n *node) refused() { n.capacity.Accepting = false }

func (n *node) load() int { return n.capacity.ActiveRooms + n.chosen + n.sent - n.counted }

// free is how many more rooms the node is believed to take.
func (n *node) free(now time.Duration) int {
	if now >= n.expires || now < n.rest.until || !n.capacity.Accepting || n.Phase != protocol.Serving {
		return 0
	}
	free := max(n.capacity.MaxRooms, n.load()) - n.load()
	if n.onTrial() {
		return min(free, max(1-n.slots, 0))
	}
	return free
}

func (n *node) onTrial() bool { return n.rest.wait > 0 }

// before orders candidates: a node with unconfirmed attempts last, then by load ratio.
func (n *node) before(other *node) bool {
	return cmp.Or(
		cmp.Compare(min(n.doubtful, 1), min(other.doubtful, 1)),
		cmp.Compare(int64(n.load())*int64(other.capacity.MaxRooms), int64(other.load())*int64(n.capacity.MaxRooms)),
	) < 0
}

// choose returns the best node that a room has not tried, the smaller id on a
// tie. If there is none, awaited says whether one may yet turn up in an answer.
func (m *Machine) choose(r *store.Room, now time.Duration) (best *node, awaited bool) {
	if r.Host != nil {
		return m.chooseHost(r.Host, now)
	}
	need := r.Need()
	for _, n := range m.nodes {
		switch {
		case n.unreachable || rulesOut(r, n):
		case now >= n.expires, n.onTrial() && n.slots > 0:
			awaited = true
		case n.free(now) > 0 && need.MetBy(&n.capacity):
			if best == nil || prefers(r, n, best) {
				best = n
			}
		}
	}
	return best, awaited
}

func (m *Machine) countDoubtful() {
	for _, n := range m.nodes {
		n.doubtful = 0
	}
	for _, j := range m.jobs {
		if m.unanswered(j) || j.knows == gone {
			if n := m.node(j.room.Attempt().Node); n != nil {
				n.doubtful++
			}
		}
	}
}
