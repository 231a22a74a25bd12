package alloc

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	minBackOff = 100 * time.Millisecond
	maxBackOff = 5 * time.Second
	// maxQuestions bounds the confirms and cancels that one node is asked at once.
	maxQuestions = 16
)

// knowledge is what the lobby knows of a room's attempt beyond what is stored.
type knowledge int

const (
	nothing     knowledge = iota // as after a restart or a vague answer: the node must be asked
	unsent                       // this lobby stored the attempt and has yet to send its create
	sent                         // the create is on its way
	created                      // the node holds it
	unactivated                  // the node holds it, but storing the activation failed
	gone                         // the node will never run it
)

// job is a room that needs work: one that is reserved or cancelling, or an
// active one that a heartbeat left out. It has at most one task at a time.
type job struct {
	room  store.Room
	knows knowledge
	entry protocol.Entry // once created
	why   string         // once gone

	slot    *node // the chosen node, while the job holds a concurrency slot
	busy    bool
	over    bool
	retry   backOff
	readyBy time.Duration // when its ready check runs out
	since   time.Duration // when its state or attempt was first seen
}

// backOff is a wait that doubles with each failure. Its zero value waits for nothing.
type backOff struct{ until, wait time.Duration }

func (b *backOff) fail(now time.Duration) {
	if now >= b.until { // failures that overlap count once
		b.wait = min(max(2*b.wait, minBackOff), maxBackOff)
		b.until = now + b.wait
	}
}

func (m *Machine) observeRoom(r store.Room, needsWork bool, now time.Duration) {
	j := m.byID[keyOf(&r)]
	if j != nil {
		m.judgeNode(&j.room, &r, now)
		m.countForeign(&j.room, &r)
	}
	switch {
	case j == nil && needsWork:
		j = &job{room: r, since: now, readyBy: m.listenedBy(now) + r.Setup.ReadyCheck.Timeout}
		m.byID[keyOf(&r)], m.jobs = j, append(m.jobs, j)
	case j == nil:
	case !needsWork:
		j.room = r
		m.forget(j)
	default:
		if r.State != j.room.State || r.Attempt().ID != j.room.Attempt().ID {
			m.dropUnsent(j)
			j.knows, j.retry, j.since = nothing, backOff{}, now
		}
		j.room = r
	}
}

// judgeNode holds an abandoned attempt against its node, and clears the node with an activated one.
func (m *Machine) judgeNode(before, after *store.Room, now time.Duration) {
	switch n := m.node(before.Attempt().Node); {
	case n == nil || before.State != store.Reserved || before.Host != nil:
	case after.State == store.Active:
		n.rest = backOff{}
	case after.State == store.Reserved && after.Attempt().ID != before.Attempt().ID:
		n.rest.fail(now)
	}
}

func (m *Machine) forget(j *job) {
	if !j.over {
		m.dropUnsent(j)
		j.over = true
		delete(m.byID, keyOf(&j.room))
	}
}

// dropUnsent frees the slot of a create that will now never be sent.
func (m *Machine) dropUnsent(j *job) {
	if j.knows == unsent {
		j.knows = nothing
		j.slot.chosen -= j.rooms()
		m.releaseSlot(j)
	}
}

func (m *Machine) releaseSlot(j *job) {
	j.slot.slots--
	j.slot = nil
	m.creating--
}

// next returns a job's next task, or nil if it has to wait.
func (m *Machine) next(j *job, now time.Duration) Task {
	state := j.room.State
	switch {
	case j.room.AwaitsReady():
		return m.awaitReady(j)
	case j.room.Attempt().ID == "":
		return m.place(j, now)
	case j.knows == unsent:
		return j.create()
	case j.knows == created:
		return j.advance(store.Transition{Step: store.Activate, Entry: j.entry})
	case j.knows == unactivated:
		return j.advance(store.Transition{Step: store.BeginCancel})
	case j.knows == gone && state == store.Reserved:
		return j.advance(store.Transition{Step: store.AbandonAttempt, Why: j.why})
	case j.knows == gone && state == store.Cancelling:
		return j.advance(store.Transition{Step: store.RollBack})
	case j.knows == gone:
		return j.advance(store.Transition{Step: store.InterruptAbsent})
	default:
		return m.question(j)
	}
}

// place starts an attempt on the best node, or rolls the room back if none is left.
func (m *Machine) place(j *job, now time.Duration) Task {
	if m.creating >= m.concurrency {
		return nil
	}
	best, awaited := m.choose(&j.room, now)
	switch {
	case best != nil:
		m.creating++
		best.slots++
		best.chosen += j.rooms()
		j.slot = best
		saves := best.capacity.Games.Resumes(j.room.Setup.Game, j.room.Setup.LogicVersion)
		return j.advance(store.Transition{Step: store.BeginAttempt, Node: best.ID, Stamp: best.capacity.Stamp, Saves: saves})
	case awaited || j.room.Resuming():
		return nil
	default:
		return j.advance(store.Transition{Step: store.RollBack})
	}
}

// question asks the attempt's node, and only that node. It holds no concurrency slot.
func (m *Machine) question(j *job) Task {
	n := m.node(j.room.Attempt().Node)
	if n == nil || n.questions >= maxQuestions { // a lost node's rooms are the sweep's to settle
		return nil
	}
	n.questions++
	if j.room.State == store.Cancelling {
		return &Cancel{Call: j.call(n)}
	}
	return &Confirm{Call: j.call(n)}
}

func (j *job) create() *Create {
	j.knows = sent
	j.slot.chosen -= j.rooms()
	j.slot.sent += j.rooms()
	setup, attempt := j.room.Setup, j.room.Attempt()
	request := protocol.Create{
		RequestID: setup.RequestID, RoomID: j.room.ID, Stamp: attempt.Stamp,
		Queue: setup.Queue, Game: setup.Game, LogicVersion: setup.LogicVersion, Seed: setup.Seed,
		Spectators: j.room.Spectators(), Settings: setup.Settings, Backfill: setup.Backfill,
	}
	for i, seat := range j.room.Seats {
		request.Seats = append(request.Seats, protocol.Seat{
			PlayerID: seat.ID(), Bot: seat.IsBot(), Team: seat.Team, HeroID: seat.HeroID, Rating: seat.Rating, Key: attempt.Keys[i],
			Name: seat.Name, Role: seat.Role, Profile: seat.Profile, Data: seat.Data,
		})
	}
	addResume(&request, &j.room)
	return &Create{Call: j.call(j.slot), Request: request, Backfill: j.backfill(request)}
}

func (j *job) call(n *node) Call {
	return Call{Node: n.ID, URL: n.URL, Room: j.room.ID, Allocation: j.room.Attempt().ID, node: n, job: j}
}

func (j *job) advance(tr store.Transition) *Advance {
	tr.Room, tr.Version, tr.Seat = j.room.ID, j.room.Version, j.room.Host != nil
	return &Advance{Transition: tr, job: j}
}

// learnCreated and learnGone ignore news of an attempt that has been abandoned meanwhile.
func (j *job) learnCreated(allocation string, entry protocol.Entry) {
	if j.room.State == store.Reserved && j.room.Attempt().ID == allocation {
		j.knows, j.entry, j.retry = created, entry, backOff{}
	}
}

func (j *job) learnGone(allocation, why string) {
	if j.room.Attempt().ID == allocation {
		j.knows, j.why, j.retry = gone, why, backOff{}
	}
}

func (j *job) unplaced() bool {
	return !j.over && j.slot == nil && j.room.Attempt().ID == "" && j.room.Host == nil
}

func (j *job) unconfirmed() bool {
	return j.room.State == store.Reserved && j.knows == nothing && j.slot == nil && j.room.Attempt().ID != ""
}
