package gametest

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/schema"
	"github.com/skirmish/skirmish/internal/state/world"
)

const (
	// longRun is how long one copy plays on, beside those that play one tick. It shows what a Restore sets off later.
	longRun = 10 * time.Second
	// reruns is how often a tick that differs is run again, to see whether it ever comes out the same.
	reruns = 24
)

// stage is the node's game. During a rehearsal, restored copies of it are handed all that it is.
type stage struct {
	performer
	spec  gamedef.Spec // the game's own
	start wire.Start
	seats []wire.Seat // as the game last heard
	rehearsal
}

type rehearsal struct {
	on  bool
	err error
	// committed is false until the first tick, since a test may just have changed the game.
	committed bool
	before    []byte // the game at the start of this tick
	cues      []func(*performer)
	veteran   *performer
}

// performer is a game and its world: the node's, or a restored copy.
type performer struct {
	gamedef.Hosted
	world   *world.World
	emitted []emission // in this tick

	restoredAt int
	suspects   []string
}

type emission struct {
	Event any
	To    []int
}

// watch returns a spec whose game runs on the stage.
func (s *stage) watch(spec gamedef.Spec) gamedef.Spec {
	s.spec = spec
	spec.State.New = func(w *world.World, start wire.Start) gamedef.Hosted {
		s.start, s.seats = start, slices.Clone(start.Seats)
		s.performer = performer{Hosted: s.spec.State.New(w, start), world: w}
		return s
	}
	spec.State.Handlers = nil
	for _, handle := range s.spec.State.Handlers {
		spec.State.Handlers = append(spec.State.Handlers, func(game any, seat int, command any) error {
			s.cue(func(p *performer) { _ = handle(p.Value(), seat, command) })
			return handle(game, seat, command)
		})
	}
	return spec
}

func (s *stage) cue(do func(*performer)) {
	if s.on {
		s.cues = append(s.cues, do)
	}
}

// Tick implements gamedef.Hosted.
func (s *stage) Tick(number int, events []gamedef.StateEvent) {
	for _, e := range events {
		if e.Player != nil {
			s.seats[e.Seat] = *e.Player
		}
	}
	kept := slices.Clone(events)
	s.cue(func(p *performer) { p.Tick(number, kept) })
	s.Hosted.Tick(number, events)
}

// Restore implements gamedef.Hosted.
func (s *stage) Restore(snapshot any, seats []wire.Seat) error {
	s.seats = slices.Clone(seats)
	return s.Hosted.Restore(snapshot, seats)
}

// tick runs one of the node's, and in a rehearsal compares the copies after it.
func (s *stage) tick(node func()) {
	s.cues, s.emitted, s.world.Overhear = nil, nil, nil
	if s.on && s.err == nil && (s.committed || s.world.Source.Tick() == 0) {
		s.err = s.compareTick(node)
	} else {
		node()
	}
	s.committed = true
}

func (s *stage) compareTick(node func()) error {
	fresh, err := s.understudy()
	s.overhear(&s.performer)
	s.world.ForgetPast()
	if node(); err != nil || len(s.cues) == 0 {
		return err
	}
	if err := s.compare(fresh, s.follow(fresh)); err != nil {
		return err
	}
	if s.veteran != nil {
		err = s.compare(s.veteran, s.follow(s.veteran))
	}
	if s.veteran == nil || fresh.restoredAt-s.veteran.restoredAt >= s.spec.Frames(longRun) {
		s.veteran = fresh
	}
	return err
}

// understudy saves the game, and returns a copy that is checked to be the same so far.
func (s *stage) understudy() (p *performer, err error) {
	if s.before, err = s.spec.State.Save(nil, s.world, s.Hosted); err == nil {
		p, err = s.restore()
	}
	if err != nil {
		return nil, fmt.Errorf("after tick %d: %w", s.world.Source.Tick(), err)
	}
	p.suspects = suspects(s.Value(), p.Value())
	return p, s.compare(p, nil)
}

func (s *stage) restore() (*performer, error) {
	state := &s.spec.State
	p := &performer{world: state.NewWorld(s.start, func([]byte, func(int) bool) {}, func(error) {})}
	p.Hosted = state.New(p.world, s.start)
	err := state.Restore(s.before, p.world, p.Hosted, s.seats)
	p.restoredAt = int(p.world.Source.Tick())
	s.overhear(p)
	return p, err
}

func (s *stage) overhear(p *performer) {
	p.world.Overhear = func(layout *schema.Layout, data []byte, to func(seat int) bool) {
		event, e := reflect.New(layout.Go).Elem(), emission{}
		if row, err := layout.Decode(data); err == nil {
			layout.Unpack(event, schema.Exactly(row))
		}
		for seat := range s.seats {
			if to(seat) {
				e.To = append(e.To, seat)
			}
		}
		e.Event = event.Interface()
		p.emitted = append(p.emitted, e)
	}
}

// follow takes a copy through the tick that the node's game has just had, and returns its panic.
func (s *stage) follow(p *performer) (cause any) {
	defer func() { cause = recover() }()
	p.emitted = nil
	p.world.ForgetPast()
	for _, cue := range s.cues {
		cue(p)
	}
	p.world.Commit()
	return nil
}

func (s *stage) compare(p *performer, panicked any) error {
	what := fmt.Sprint("the restored game panicked: ", panicked)
	if panicked == nil {
		what = s.differs(&s.performer, p)
	}
	if what == "" {
		return nil
	}
	d := &difference{RestoredAt: p.restoredAt, Tick: int(s.world.Source.Tick()), What: what, Suspects: p.suspects}
	for i := 0; i < reruns && !d.Random && panicked == nil && p != s.veteran; i++ {
		other, err := s.restore()
		if err == nil && (d.Tick == d.RestoredAt || s.follow(other) == nil) {
			d.Random = s.differs(p, other) != ""
		}
	}
	return d
}

// differs describes the first difference between the unbroken game and a restored one, or is empty.
func (s *stage) differs(a, b *performer) string {
	ours, errA := s.spec.State.Save(nil, a.world, a.Hosted)
	theirs, errB := s.spec.State.Save(nil, b.world, b.Hosted)
	switch {
	case errA != nil || errB != nil:
		return cmp.Or(errA, errB).Error()
	case !bytes.Equal(ours, theirs):
		return whereSavesDiffer(a, b)
	}
	return cmp.Or(differ("this tick's events", a.emitted, b.emitted), differ("seats", a.shows(len(s.seats)), b.shows(len(s.seats))))
}

func whereSavesDiffer(a, b *performer) string {
	outline := a.world.Outline()
	for _, e := range outline.Entities {
		ours, theirs := a.world.Get(e.ID), b.world.Get(e.ID)
		name := fmt.Sprintf("%s#%d", reflect.TypeOf(ours).Elem().Name(), e.ID)
		if theirs == nil {
			return name + " is missing from the restored match"
		}
		if what := differ(name, ours, theirs); what != "" {
			return what
		}
	}
	ours, _ := a.Snapshot()
	theirs, _ := b.Snapshot()
	return cmp.Or(differ("World", outline, b.world.Outline()), differ("Snapshot()", ours, theirs), "what is saved of it")
}

// seatView is what the game says of a seat, beside its entities.
type seatView struct {
	Sees   []uint32
	Report string
}

func (p *performer) shows(seats int) []seatView {
	views := make([]seatView, seats)
	for seat := range views {
		for _, e := range p.world.View(seat).Entities {
			views[seat].Sees = append(views[seat].Sees, e.ID)
		}
	}
	// A game need not be able to report before its end.
	if reporter, ok := p.Value().(interface{ Report(seat int) any }); ok {
		reports, _ := gamedef.Reports(seats, reporter.Report)
		for seat, report := range reports {
			views[seat].Report = string(report)
		}
	}
	return views
}
