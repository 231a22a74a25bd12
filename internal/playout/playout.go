// Package playout is the client's side of lockstep. It runs a game's simulation from
// the frames that arrive, at an even pace or ahead of them by prediction, and says
// which checksums and which vote to send.
//
// It is pure: the caller supplies the time, measured from any fixed moment, and the connection.
package playout

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/pacing"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/kit/fixed"
)

// MaxSteps is the most frames that one Update catches up by, so that a game can
// draw its progress: over a minute of play at the usual rate.
const MaxSteps = 1024

// Uplink takes what a player has to tell the room.
type Uplink interface {
	Send(input []byte) error
	Checksum(frame int, sum uint32) error
	Vote(ranks ...int) error
}

// Config describes one player's view of a match.
type Config struct {
	Spec  gamedef.Spec
	Start wire.Start
	// Snapshot is where to begin. Its zero value is the start of the match.
	Snapshot wire.Snapshot
	Seat     int
	// Uplink is nil for a spectator.
	Uplink Uplink
	// Welcome is that of the first connection: what had happened before this Player began.
	Welcome wire.Welcome
	Predict bool
	// RoundTrip is a first guess.
	RoundTrip time.Duration
}

// Player runs one copy of the game.
type Player struct {
	Config
	timing   pacing.Timing
	rng      fixed.Rand // the bot's
	botFrame int        // the last one for which it was asked

	queue     []wire.Frame // arrived, and not stepped yet
	received  int
	confirmed gamedef.Simulation
	stepped   int
	finished  bool // the simulation has a result
	desynced  bool
	keyframes []keyframe

	now      time.Duration
	position float64
	paced    bool // whether position follows the network yet
	view     View

	earlier uint32  // inputs from before a restart or a restore that have yet to come in a frame
	pending []input // sent, and not in confirmed yet
	stale   bool    // whether view lacks something that prediction should show
}

// New starts the simulation.
func New(config Config) (*Player, error) {
	if err := config.Spec.Runs(config.Start); err != nil {
		return nil, err
	}
	rules, from := config.Spec.Rules, int(config.Snapshot.Frame)
	switch {
	case config.Start.FrameRate == 0:
		return nil, errors.New("the match has no frame rate")
	case config.Predict && !rules.Clones:
		return nil, fmt.Errorf("prediction needs a Clone method on %T", rules.State)
	case from > 0 && !rules.Snapshots:
		return nil, fmt.Errorf("the node sent a snapshot, but %T has no Restore method", rules.State)
	}
	config.Predict = config.Predict && config.Uplink != nil
	p := &Player{
		Config:   config,
		timing:   pacing.New(config.Start.FrameRate, config.RoundTrip),
		rng:      fixed.NewRand(config.Start.Seed + uint64(config.Seat) + 1),
		received: from,
		botFrame: -1,
		earlier:  config.Welcome.Inputs,
		position: float64(from),
	}
	if inputs := config.Snapshot.Inputs; config.Seat >= 0 && config.Seat < len(inputs) {
		p.earlier -= min(p.earlier, inputs[config.Seat]) // those will not come in a frame
	}
	if err := p.begin(config.Snapshot); err != nil {
		return nil, fmt.Errorf("restore the snapshot of frame %d: %w", from, err)
	}
	p.view = View{Previous: p.confirmed, Current: p.confirmed, Frame: from}
	return p, nil
}

// begin makes a new simulation the confirmed one.
func (p *Player) begin(from wire.Snapshot) error {
	p.confirmed, p.stepped, p.finished = p.Spec.Rules.New(p.Start), int(from.Frame), false
	if from.Frame == 0 {
		return nil
	}
	return p.confirmed.Restore(from.State)
}

// Receive takes the next frame, and when it arrived.
func (p *Player) Receive(frame wire.Frame, at time.Duration) {
	p.enqueue(frame)
	p.timing.Arrived(p.received, at)
}

func (p *Player) enqueue(frame wire.Frame) {
	if p.received++; !p.finished {
		p.queue = append(p.queue, frame)
	}
}

// Queued is how many frames wait to be stepped.
func (p *Player) Queued() int { return len(p.queue) }

// Confirmed is the state that every player agrees on.
func (p *Player) Confirmed() gamedef.Simulation { return p.confirmed }

// Desynced reports whether the room has found this player's state to be wrong.
func (p *Player) Desynced() bool { return p.desynced }

// Update steps the frames that are due. The view is valid until the next Update.
func (p *Player) Update(now time.Duration) View {
	p.pace(now)
	due := max(p.received, int(p.Welcome.Frames))
	if !p.Predict && due == p.received {
		due = min(due, p.frame())
	}
	p.confirm(min(due, p.received, p.stepped+MaxSteps))

	p.view.Behind = 0
	switch {
	case p.finished && (p.Predict || p.position >= float64(p.stepped)):
		p.rest()
	case p.stepped < due && !p.finished:
		p.rest()
		p.view.Behind = due - p.stepped
	case p.Predict:
		p.predict()
	default:
		p.view.Current, p.view.Frame = p.confirmed, p.stepped
	}
	p.view.Fraction = min(max(p.position-float64(p.view.Frame-1), 0), 1)
	return p.view
}

// Settled reports whether the view has reached the last frame that arrived.
func (p *Player) Settled() bool {
	return len(p.queue) == 0 && (p.Predict || p.position >= float64(p.stepped))
}

// Final is the view to end on, in which nothing is predicted.
func (p *Player) Final() View {
	p.rest()
	p.view.Fraction = 1
	return p.view
}

// rest shows the confirmed state alone.
func (p *Player) rest() {
	p.view, p.stale = View{Previous: p.confirmed, Current: p.confirmed, Frame: p.stepped}, true
}

// frame is the one toward which the position moves.
func (p *Player) frame() int { return int(math.Floor(p.position)) + 1 }

// pace moves the position to now. It waits at the last frame that can be shown.
func (p *Player) pace(now time.Duration) {
	elapsed := max(0, now-p.now)
	p.now = now
	if !p.timing.Ready() {
		return
	}
	aim, least, most := p.timing.Buffered(now), max(p.position, float64(p.stepped-1)), float64(p.received)
	if p.Predict {
		aim, least = p.timing.Predicted(now), max(least, most)
		most += math.Ceil(pacing.MaxLead.Seconds() * float64(p.Start.FrameRate))
	}
	if p.paced {
		aim = p.timing.Follow(p.position, aim, elapsed)
	}
	p.position, p.paced = min(max(aim, least), most), true
}

// confirm steps the confirmed state up to a frame.
func (p *Player) confirm(upTo int) {
	for p.stepped < upTo && !p.finished {
		if p.stepped == upTo-1 && !p.Predict && p.Spec.Rules.Clones {
			p.view.Previous = p.confirmed.Clone()
		}
		frame := p.queue[0]
		p.queue[0], p.queue = wire.Frame{}, p.queue[1:]
		p.confirmed.Step(frame)
		p.stepped, p.stale = p.stepped+1, true
		ranks := p.confirmed.Ranks()
		if p.finished = ranks != nil; p.finished {
			p.queue = nil
		}
		if p.remember(); p.Uplink != nil {
			p.notice(frame)
			p.report(ranks)
		}
	}
}

// report speaks for the frame just confirmed. If the room is gone, there is nobody to tell.
func (p *Player) report(ranks []int) {
	if every := p.Start.ChecksumEvery; p.finished || every > 0 && p.stepped%every == 0 {
		_ = p.Uplink.Checksum(p.stepped, p.confirmed.Checksum())
	}
	if p.finished {
		_ = p.Uplink.Vote(ranks...)
	}
}
