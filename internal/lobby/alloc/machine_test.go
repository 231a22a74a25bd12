package alloc

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// These tests hold the machine's own arithmetic. Package sim scripts it against a real store and real nodes.

var errDown = errors.New("down")

type rig struct {
	*Machine
	now   time.Duration
	rooms int
}

func holding(active, most int) protocol.Capacity {
	return protocol.Capacity{Accepting: true, ActiveRooms: active, MaxRooms: most, Games: protocol.Games{{Name: "g"}}}
}

// newRig returns a machine whose nodes have just given these answers.
func newRig(answers map[string]protocol.Capacity) *rig {
	r := &rig{Machine: New(config.Default())}
	for id := range answers {
		r.Observe(store.Changes{Nodes: []store.Node{{ID: id, URL: id}}}, 0)
	}
	for _, question := range next[*Capacity](r) {
		question.Answer = answers[question.Node]
		r.Done(question, r.now)
	}
	return r
}

// next returns the new tasks of one type, and leaves the others unanswered.
func next[T Task](r *rig) (found []T) {
	tasks, _ := r.Tasks(r.now)
	for _, task := range tasks {
		if t, ok := task.(T); ok {
			found = append(found, t)
		}
	}
	return found
}

func (r *rig) reserve(rooms int, attempts ...store.Attempt) {
	for range rooms {
		r.rooms++
		r.Observe(store.Changes{Rooms: []store.RoomChange{{Room: store.Room{
			ID: fmt.Sprint(r.rooms), State: store.Reserved, Version: 1, Setup: store.Setup{Game: "g", LogicVersion: 1}, Attempts: attempts,
		}}}}, r.now)
	}
}

// placements names the node of each new attempt, or the step taken instead.
func (r *rig) placements() (nodes []string) {
	for _, a := range next[*Advance](r) {
		if a.Step == store.BeginAttempt {
			nodes = append(nodes, a.Node)
		} else {
			nodes = append(nodes, string(a.Step))
		}
	}
	return nodes
}

func TestRoomsGoToTheLowestLoad(t *testing.T) {
	closed, otherGame, otherVersion := holding(0, 10), holding(0, 10), holding(0, 10)
	closed.Accepting, otherGame.Games[0].Name, otherVersion.Games[0].LogicVersions = false, "h", []int{2}
	for name, c := range map[string]struct {
		nodes map[string]protocol.Capacity
		want  []string
	}{
		"by ratio, the smaller id on a tie": {map[string]protocol.Capacity{"a": holding(3, 10), "c": holding(2, 10), "b": holding(20, 100)}, []string{"b", "c", "b"}},
		"counting each choice":              {map[string]protocol.Capacity{"a": holding(0, 2), "b": holding(0, 1)}, []string{"a", "b", "a", "roll_back"}},
		"exactly, where floats tie":         {map[string]protocol.Capacity{"a": holding(1<<29, 1<<30-1), "b": holding(1<<29, 1<<30)}, []string{"b"}},
		"with absurd claims":                {map[string]protocol.Capacity{"a": holding(math.MaxInt/2, math.MaxInt), "b": holding(math.MinInt, math.MaxInt)}, []string{"b"}},
		"among candidates alone": {map[string]protocol.Capacity{
			"a": closed, "b": otherGame, "c": otherVersion, "d": holding(0, 0), "e": holding(5, 5), "f": holding(1, math.MinInt), "g": holding(9, 10),
		}, []string{"g", "roll_back"}},
	} {
		r := newRig(c.nodes)
		r.reserve(len(c.want))
		if got := r.placements(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestOnlySoManyCreatesRunAtOnce(t *testing.T) {
	r := newRig(map[string]protocol.Capacity{"a": holding(0, 100)})
	r.reserve(20)
	started := next[*Advance](r)
	if len(started) != 8 || len(r.placements()) != 0 {
		t.Fatalf("%d attempts began, want 8", len(started))
	}
	started[0].Err = errDown
	r.Done(started[0], r.now)
	if got := r.placements(); len(got) != 1 {
		t.Errorf("a failed write freed %d slots, want 1", len(got))
	}
	if got := r.Space(r.now).Free(store.Need{Game: "g", LogicVersion: 1}); got != 80 {
		t.Errorf("space for %d rooms, want 80", got)
	}
}

func TestAnAnswerServesForASecond(t *testing.T) {
	r := newRig(map[string]protocol.Capacity{"a": holding(0, 100)})
	r.now = answerLife
	question := next[*Capacity](r)[0]
	r.reserve(1)
	if got := r.placements(); got != nil || r.Space(r.now).Free(store.Need{Game: "g", LogicVersion: 1}) != 0 {
		t.Fatalf("got %v before the node has answered again", got)
	}
	question.Err = errDown
	r.Done(question, r.now)
	if got := r.placements(); !slices.Equal(got, []string{"roll_back"}) {
		t.Errorf("got %v once the only node failed to answer", got)
	}
}

func TestConfirmsBackOffToFiveSecondsAndAreBounded(t *testing.T) {
	r := newRig(map[string]protocol.Capacity{"a": holding(0, 100)})
	r.reserve(1, store.Attempt{ID: "x", Node: "a"})
	var gaps []time.Duration
	for asked := r.now; len(gaps) < 9 && r.now < time.Minute; r.now += 50 * time.Millisecond {
		for _, confirm := range next[*Confirm](r) {
			gaps, asked = append(gaps, (r.now-asked)/time.Millisecond), r.now
			confirm.Answer.State = protocol.Pending
			r.Done(confirm, r.now)
		}
	}
	if want := []time.Duration{0, 100, 200, 400, 800, 1600, 3200, 5000, 5000}; !slices.Equal(gaps, want) {
		t.Errorf("gaps of %d ms, want %d", gaps, want)
	}

	r.reserve(99, store.Attempt{ID: "y", Node: "a"})
	if got := len(next[*Confirm](r)); got != maxQuestions || r.Stats() != (Stats{Nodes: 1, Free: 100, Reserved: 100, Unconfirmed: 100}) {
		t.Errorf("%d confirms at once, and %+v", got, r.Stats())
	}
}

func TestSilenceCountsOnlyWhileTheLobbyAndItsStoreAreUp(t *testing.T) {
	r := &rig{Machine: New(config.Default())}
	for i, step := range []struct {
		after, want time.Duration
		err         error
	}{
		{time.Hour, 0, nil}, {time.Second, time.Second, nil}, {time.Hour, 2 * time.Second, errDown}, {time.Second, 0, nil},
	} {
		r.now += step.after
		sweep := next[*Sweep](r)[0]
		if sweep.Elapsed != step.want {
			t.Errorf("sweep %d counts %v, want %v", i, sweep.Elapsed, step.want)
		}
		sweep.Err = step.err
		r.Done(sweep, r.now)
	}
}

func TestSpaceIsSharedBetweenGamesAndBounded(t *testing.T) {
	both := holding(0, 3)
	both.Games = append(both.Games, protocol.Game{Name: "h"})
	space := newRig(map[string]protocol.Capacity{"a": both, "b": holding(0, 2)}).Space(0)
	space.Take(store.Need{Game: "h", LogicVersion: 1}, 2)
	if g, h := space.Free(store.Need{Game: "g", LogicVersion: 1}), space.Free(store.Need{Game: "h", LogicVersion: 1}); g != 3 || h != 1 {
		t.Errorf("space for %d and %d, want 3 and 1", g, h)
	}
	if got := newRig(map[string]protocol.Capacity{"a": holding(0, math.MaxInt)}).Space(0).Free(store.Need{Game: "g", LogicVersion: 1}); got != maxUnplaced {
		t.Errorf("space for %d, want %d", got, maxUnplaced)
	}
}

// stored tells the machine that room 1 is now at that version, with those attempts.
func (r *rig) stored(version int64, attempts ...store.Attempt) {
	r.Observe(store.Changes{Rooms: []store.RoomChange{{Room: store.Room{
		ID: "1", State: store.Reserved, Version: version, Setup: store.Setup{Game: "g", LogicVersion: 1}, Attempts: attempts,
	}}}}, r.now)
}

func TestAnAttemptAbandonedBeforeItsCreateGivesBackItsSlot(t *testing.T) {
	for _, abandonedFirst := range []bool{true, false} {
		r := newRig(map[string]protocol.Capacity{"a": holding(0, 1), "b": holding(0, 1)})
		r.concurrency = 1
		r.reserve(1)
		begin := next[*Advance](r)[0]
		begin.Swapped = true
		r.stored(2, store.Attempt{ID: "x", Node: "a"})
		if !abandonedFirst {
			r.Done(begin, r.now)
		}
		r.stored(3, store.Attempt{ID: "x", Node: "a", End: "node_lost"})
		if abandonedFirst {
			r.Done(begin, r.now)
		}
		if got := r.placements(); !slices.Equal(got, []string{"b"}) || r.creating != 1 || r.Space(r.now+minBackOff).Free(store.Need{Game: "g", LogicVersion: 1}) != 1 {
			t.Errorf("abandoned first %v: placed on %v, with %d slots taken", abandonedFirst, got, r.creating)
		}
	}
}

func TestNewsOfAnEarlierAttemptSaysNothingOfTheCurrentOne(t *testing.T) {
	for _, news := range []protocol.Existence{protocol.Absent, protocol.Created} {
		r := newRig(map[string]protocol.Capacity{"a": holding(0, 1), "b": holding(0, 1)})
		r.reserve(1, store.Attempt{ID: "x", Node: "a"})
		old := next[*Confirm](r)[0]
		r.stored(3, store.Attempt{ID: "x", Node: "a", End: "node_lost"}, store.Attempt{ID: "y", Node: "b"})
		old.Answer.State = news
		r.Done(old, r.now)
		if got := next[*Confirm](r); len(got) != 1 || got[0].Allocation != "y" {
			t.Errorf("after %s of the old attempt, the new one is not asked about: %v", news, got)
		}
	}
}

func TestANodeThatARestoredStoreLacksIsForgotten(t *testing.T) {
	r := newRig(map[string]protocol.Capacity{"a": holding(0, 1), "b": holding(0, 2), "c": holding(0, 4)})
	r.Observe(store.Changes{Swept: true, Nodes: []store.Node{{ID: "b", URL: "b"}}}, 0)
	if s := r.Stats(); s.Nodes != 1 || s.Free != 2 {
		t.Errorf("got %+v, want b alone", s)
	}
}
