package statesync

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
)

var _ room.Resumable = (*Match)(nil)

type ant struct {
	X, Y   float32 `sync:"position"`
	leader *ant
}

// nest hatches an ant each tick, which follows the last, and notes all but the inputs that it hears.
type nest struct {
	*game.World
	diary
}

type diary struct {
	last  *ant
	heard []game.EventKind
	names []string
}

func newNest(w *game.World) *nest {
	w.Emit(game.ToAll(), push{})
	return &nest{World: w}
}

func (n *nest) Tick(t *game.Tick[push]) {
	for _, e := range t.Events {
		if e.Kind != game.Input && e.Kind != game.BotInput {
			n.heard, n.names = append(n.heard, e.Kind), append(n.names, t.Seats[e.Seat].PlayerID)
		}
	}
	id, hatched := game.Spawn(n.World, t.Number%4-1, ant{X: t.Rand.Float32(), leader: n.last})
	n.last = hatched
	t.Remove(id - 3)
	for _, big := range game.All[noise](t) {
		for i := range big.Words {
			big.Words[i] = t.Rand.Uint32()
		}
	}
}

func (n *nest) Snapshot() (diary, error) { return n.diary, nil }
func (n *nest) Restore(d diary) error    { n.diary = d; return nil }

func nestSpec(options ...game.Option) gamedef.Spec {
	return gamedef.Of(game.StateSync("nest", newNest, append(options, game.Spawns[ant](), game.Spawns[noise](), game.Emits[push](), game.Sight(9),
		game.StandIn(0), game.PlayedBy(func(*game.Scene) func() push { return func() push { return push{1} } }))...))
}

// journal is a match with what it has saved.
type journal struct {
	*Match
	t     testing.TB
	logs  [][]byte
	state []byte
}

func unstarted(spec gamedef.Spec) *Match {
	seats := []protocol.Seat{{PlayerID: "a"}, {PlayerID: "b", Team: 1}, {PlayerID: "c", Team: 1}, {Bot: true}}
	return New(spec, protocol.Create{Seed: 7, Seats: seats, Spectators: protocol.Spectators{DelayMS: 1000}}, func(error) {})
}

func newJournal(t testing.TB) *journal {
	j := &journal{Match: unstarted(nestSpec()), t: t}
	j.Start()
	j.connect(0, 1, 2)
	return j
}

func (j *journal) connect(seats ...int) {
	for _, seat := range seats {
		if _, err := j.Connect(wire.Join{Seat: seat}); err != nil {
			j.t.Fatal(err)
		}
	}
}

func (j *journal) run(ticks int) {
	for range ticks {
		if j.Tick(); j.ticks%7 == 0 {
			j.save()
		}
	}
}

func (j *journal) save() {
	log, state, err := j.Save(nil, []byte("head"))
	if err != nil {
		j.t.Fatal(err)
	}
	j.logs, j.state = append(j.logs, log), bytes.TrimPrefix(state, []byte("head"))
}

// restored saves the match, and returns another made from that.
func (j *journal) restored(present ...int) *journal {
	j.t.Helper()
	j.save()
	next := &journal{Match: unstarted(j.spec), t: j.t, logs: slices.Clone(j.logs)}
	if tick, err := next.Restore(j.logs, j.state); err != nil || tick != j.world.Source.Tick() {
		j.t.Fatalf("restored to tick %d of %d: %v", tick, j.ticks, err)
	}
	next.connect(present...)
	return next
}

func TestComingsAndGoingsSurviveARestoreAtAnyTick(t *testing.T) {
	const length = 24
	play := func(crash int) *journal {
		j, present := newJournal(t), []int{0, 1, 2}
		for tick := range length {
			switch tick {
			case 3:
				j.Disconnect(2)
				present = []int{0, 1}
			case 6:
				j.Expel(2)
			case 9:
				j.Replace(2, protocol.Seat{PlayerID: "d", Team: 1, Data: []byte(`"secret"`)})
				j.connect(2)
				present = []int{0, 1, 2}
			case 15:
				j.Disconnect(0)
				j.Overstay(0)
				present = []int{1, 2}
			case 20:
				j.Expel(1)
				j.Expel(2)
				j.Expel(2)
				present = nil
			}
			if tick == crash {
				j = j.restored(present...)
			}
			j.run(1)
		}
		j.save()
		return j
	}
	unbroken := play(-1)
	want, _ := unbroken.Record().Play()
	if end := unbroken.End(); end == nil || len(unbroken.Forfeits()) != 4 || !slices.Contains(unbroken.Game().(*nest).names, "d") {
		t.Fatalf("the match ended as %+v, after the forfeits %v", end, unbroken.Forfeits())
	}
	for crash := range length {
		j := play(crash)
		got, err := j.Record().Play()
		if err != nil || got != want || len(j.Record().Joiners()) != 1 {
			t.Errorf("restored after tick %d, the replay has %+v and not %+v: %v", crash, got, want, err)
		}
		for what, pair := range map[string][2]any{
			"game":     {j.Game().(*nest).diary, unbroken.Game().(*nest).diary},
			"world":    {j.world.Outline(), unbroken.world.Outline()},
			"seats":    {j.seated(0), unbroken.seated(0)},
			"forfeits": {j.Forfeits(), unbroken.Forfeits()},
			"end":      {j.End(), unbroken.End()},
		} {
			if !reflect.DeepEqual(pair[0], pair[1]) {
				t.Errorf("restored after tick %d, the %s is %+v and not %+v", crash, what, pair[0], pair[1])
			}
		}
	}
}

// follow returns a feed's send, which keeps a mirror.
func follow(t *testing.T, m *Match) (*replica.Mirror, func([]byte) bool) {
	mirror := replica.NewMirror(m.spec.State.Schema.Entities, m.spec.FrameRate)
	return mirror, func(b []byte) bool {
		message, err := wire.Decode(slices.Clone(b))
		if update, ok := message.(wire.Update); ok {
			err = mirror.Apply(update.Data)
		}
		if err != nil {
			t.Fatal(err)
		}
		return true
	}
}

func TestSpectatorsStayBehindThroughRestores(t *testing.T) {
	j := newJournal(t)
	j.run(205)
	j = j.restored(0, 1, 2)
	j.run(5)
	j = j.restored(0, 1, 2)
	feed, _ := j.Watch(wire.Join{})
	mirror, send := follow(t, j.Match)
	for range 40 {
		if feed(send); int(mirror.Latest().Tick) != j.ticks-20 {
			t.Fatalf("at tick %d the spectator is at %d", j.ticks, mirror.Latest().Tick)
		}
		j.run(1)
	}
}

func TestAMatchThatHadEndedStillShowsItsLastTick(t *testing.T) {
	j := newJournal(t)
	j.run(4)
	j.Game().(*nest).End(2, 1)
	j.run(3)
	j = j.restored(0)
	mirror, send := follow(t, j.Match)
	if j.Feed(0, send); mirror.Latest().Tick != 5 || len(mirror.Copies()) != 3 || !slices.Equal(j.End().Ranks, []int{2, 1}) {
		t.Errorf("the player has %d entities at tick %d of a match that ended as %+v", len(mirror.Copies()), mirror.Latest().Tick, j.End())
	}
}

func TestAMatchWhoseLogHasStoppedResumesWithTheRestOfItsRecording(t *testing.T) {
	j := newJournal(t)
	j.run(10)
	j.tape.logged = MaxTape - 1
	j.run(10)
	if j = j.restored(0, 1, 2); len(j.logs[len(j.logs)-1]) > 0 {
		t.Error("the log goes on past its limit")
	}
	j.run(10)
	j = j.restored(0, 1, 2)
	j.run(10)
	if played, err := j.Record().Play(); err != nil || played.First != 30 || played.Last != 40 {
		t.Errorf("the replay has %+v, %v", played, err)
	}
}

func TestWhatCannotBeSavedOrRestoredSaysWhy(t *testing.T) {
	j := newJournal(t)
	j.run(14)
	restore := func(spec gamedef.Spec, logs ...[]byte) error {
		_, err := unstarted(spec).Restore(logs, j.state)
		return err
	}
	plain, _ := start(t, 0)
	_, _, withoutMethods := plain.Save(nil, nil)
	for range 200 {
		game.Spawn(j.Game().(*nest).World, game.Nobody, noise{})
	}
	j.Tick()
	_, _, tooLarge := j.Save(nil, nil)
	for want, errs := range map[string][]error{
		"no Snapshot":             {withoutMethods, restore(plain.spec)},
		"the limit is 1048576":    {tooLarge},
		"raise the logic version": {restore(nestSpec(game.Spawns[push]()), j.logs...)},
		"malformed":               {restore(j.spec, j.logs[0]), restore(j.spec, j.logs[1]), restore(j.spec, j.logs[1], j.logs[0])},
	} {
		for _, err := range errs {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want a word of %q", err, want)
			}
		}
	}
}

// eventful returns what a match with a bot, a joiner and news for the game has saved.
func eventful(t testing.TB) *journal {
	j := newJournal(t)
	j.run(5)
	j.Expel(2)
	j.Replace(2, protocol.Seat{PlayerID: "d", Team: 1})
	j.save()
	return j
}

// restoreOrRefuse wants an error, or a match that plays on and can be saved again.
func restoreOrRefuse(t *testing.T, spec gamedef.Spec, log, state []byte) {
	m := unstarted(spec)
	if _, err := m.Restore([][]byte{log}, state); err != nil {
		return
	}
	_, joined := m.Connect(wire.Join{})
	watch, watching := m.Watch(wire.Join{})
	for range 3 {
		m.Tick()
		m.Feed(0, func([]byte) bool { return true })
		watch(func([]byte) bool { return true })
	}
	_, _ = m.Record().Play()
	if _, _, err := m.Save(nil, nil); errors.Join(joined, watching, err) != nil {
		t.Error(joined, watching, err)
	}
}

func TestNoDamagedByteMakesRestorePanic(t *testing.T) {
	j := eventful(t)
	for _, part := range [][]byte{j.logs[0], j.state} {
		for i, was := range part {
			for _, part[i] = range []byte{0x7f, was + 1} {
				restoreOrRefuse(t, j.spec, j.logs[0], j.state)
			}
			part[i] = was
		}
	}
}

func FuzzRestore(f *testing.F) {
	j := eventful(f)
	f.Add(j.logs[0], j.state)
	f.Fuzz(func(t *testing.T, log, state []byte) { restoreOrRefuse(t, j.spec, log, state) })
}
