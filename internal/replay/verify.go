package replay

import (
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Difference is where a simulation first departs from a replay.
type Difference struct {
	Frame int
	// Agreed is the last frame before it whose checksum is recorded, and so matched.
	Agreed int
	What   string
}

func (d *Difference) Error() string {
	text := fmt.Sprintf("frame %d differs: %s", d.Frame, d.What)
	if d.Agreed < d.Frame-1 {
		text += fmt.Sprintf("; the cause may lie as far back as frame %d, since no checksum is recorded in between", d.Agreed+1)
	}
	return text
}

// Verify runs the match again and returns its last checksum. The error is a
// *Difference unless the game is not the replay's. A match of state sync is only decoded.
func (r *Replay) Verify(spec gamedef.Spec) (checksum uint32, err error) {
	if err := spec.Runs(r.Start); err != nil {
		return 0, err
	}
	if r.Start.Mode == wire.StateSync {
		_, err := r.Play()
		return 0, err
	}
	return r.Run(func() gamedef.Simulation { return spec.Rules.New(r.Start) }, Step)
}

// Step is the plain way to advance a simulation in Run.
func Step(sim gamedef.Simulation, frame wire.Frame) (gamedef.Simulation, error) {
	sim.Step(frame)
	return sim, nil
}

// Run is Verify with a say in how each frame is taken: step returns the simulation
// to go on with.
func (r *Replay) Run(start func() gamedef.Simulation, step func(gamedef.Simulation, wire.Frame) (gamedef.Simulation, error)) (checksum uint32, err error) {
	var at Difference
	differs := func(format string, args ...any) error {
		at.What = fmt.Sprintf(format, args...)
		return &at
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = differs("the game panicked: %v", cause)
		}
	}()
	sim, recorded := start(), r.Checksums
	for at.Frame < len(r.Frames) && sim.Ranks() == nil {
		at.Frame++
		if sim, err = step(sim, r.Frame(at.Frame)); err != nil {
			return 0, differs("%v", err)
		}
		if len(recorded) > 0 && int(recorded[0].Frame) == at.Frame {
			if sum := sim.Checksum(); sum != recorded[0].Sum {
				return 0, differs("the checksum is %08x, and the recorded one %08x", sum, recorded[0].Sum)
			}
			at.Agreed, recorded = at.Frame, recorded[1:]
		}
	}
	switch ranks := sim.Ranks(); {
	case len(recorded) > 0:
		return 0, differs("the game ends here, but the recorded one went on to frame %d", recorded[len(recorded)-1].Frame)
	case r.End.Outcome == wire.Finished && !r.explains(ranks):
		return 0, differs("the game's ranks are %v, and the recorded ones %v", ranks, r.End.Ranks)
	}
	return sim.Checksum(), nil
}

// explains reports whether a simulation's ranks give the recorded ones. A team that
// forfeited entirely ranks last whatever the game says.
func (r *Replay) explains(ranks []int) bool {
	var standing []int
	deserted := true
	for seat, s := range r.Start.Seats {
		if slices.Contains(r.End.Seats, seat) {
			continue
		}
		if deserted = deserted && s.Bot; !slices.Contains(standing, s.Team) {
			standing = append(standing, s.Team)
		}
	}
	if (len(standing) == 1 || deserted) && len(r.End.Seats) > 0 {
		return true
	}
	if teams := r.Start.Teams(); len(ranks) != teams || len(r.End.Ranks) != teams {
		return false
	}
	for _, a := range standing {
		for _, b := range standing {
			if (ranks[a] < ranks[b]) != (r.End.Ranks[a] < r.End.Ranks[b]) {
				return false
			}
		}
	}
	return true
}
