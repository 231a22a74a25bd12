package replay

import (
	"errors"
	"fmt"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// Played describes the recording of a match of state sync.
type Played struct {
	// First and Last are ticks. First is above 1 if the recording outgrew its limit.
	First, Last int
	Events      int
	// Entities is how many there are at the end.
	Entities int
}

// Play decodes the whole stream by the replay's own schema, so it needs none of the game's code.
func (r *Replay) Play() (p Played, _ error) {
	s, err := schema.Parse(r.Schema)
	if err != nil {
		return p, err
	}
	mirror := replica.NewMirror(s.Entities, r.Start.FrameRate)
	for _, record := range r.Stream {
		switch message, _ := wire.Decode(record); m := message.(type) { // a node wrote it, or Decode checked it
		case wire.Update:
			err = p.apply(mirror, m)
		case wire.Announcement:
			if p.Events++; m.Kind >= len(s.Events) {
				err = errors.New("an event is of an unknown kind")
			} else {
				_, err = s.Events[m.Kind].Decode(m.Data)
			}
		}
		if err != nil {
			return p, fmt.Errorf("the replay is damaged after tick %d: %w", p.Last, err)
		}
	}
	for _, c := range mirror.Copies() {
		if c.Present() {
			p.Entities++
		}
	}
	return p, nil
}

func (p *Played) apply(mirror *replica.Mirror, update wire.Update) error {
	whole := mirror.Whole()
	if err := mirror.Apply(update.Data); err != nil {
		return err
	}
	header := mirror.Latest()
	switch tick := int(header.Tick); {
	case p.First == 0 && header.Fresh:
		p.First = tick
	case p.First == 0, whole != (tick != p.Last), tick > p.Last+1:
		return errors.New("an update is missing or out of place")
	}
	p.Last = int(header.Tick)
	return nil
}

// Joiners returns the players who took over a leaver's seat, in order.
func (r *Replay) Joiners() (joiners []wire.Replacement) {
	latest := map[int]uint32{} // keyframes repeat each seat's
	for _, record := range r.Stream {
		message, _ := wire.Decode(record) // a node wrote it, or Decode checked it
		if m, ok := message.(wire.Replacement); ok && m.Tick > latest[m.Seat] {
			joiners, latest[m.Seat] = append(joiners, m), m.Tick
		}
	}
	return joiners
}
