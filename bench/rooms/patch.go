package rooms

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/skirmish/skirmish/bench/rooms/plaza"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/statesync"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/replica"
)

const (
	swarm, patchTicks = 1000, 200
	// ackLag is how many ticks older than a patch the newest acknowledged one is.
	ackLag = 2
)

func (b *bench) patch(ctx context.Context) error {
	ours, err := patchBytes()
	if err != nil {
		return err
	}
	peer, err := startScript(ctx, "patch.mjs", strconv.Itoa(swarm), strconv.Itoa(patchTicks))
	if err != nil {
		return err
	}
	defer peer.stop()
	theirs, err := read[float64](peer)
	if err != nil {
		return err
	}
	b.Table(fmt.Sprintf("A patch of %d moving entities", swarm),
		[]string{"server", "bytes an entity"}, []string{"colyseus", fmt.Sprintf("%.2f", theirs)}, []string{"skirmish", fmt.Sprintf("%.2f", ours)})
	b.Figure("bytes_per_entity_colyseus", theirs)
	b.Figure("bytes_per_entity_skirmish", ours)
	b.Ratio("patch_bytes", ours, theirs, 0.5)
	return nil
}

// patchBytes counts all that a node's match sends to one client over UDP, once that has the first state.
func patchBytes() (float64, error) {
	spec := gamedef.Of(game.StateSync("swarm", plaza.New(swarm), game.Spawns[plaza.Walker](), game.Spawns[plaza.Drifter](),
		game.Budget(replica.MaxBudget*plaza.Rate))) // so that no entity waits
	var faults error
	match := statesync.New(spec, protocol.Create{LogicVersion: 1, Seats: []protocol.Seat{{}}}, func(err error) { faults = errors.Join(faults, err) })
	if _, err := match.Connect(wire.Join{Lossy: true}); err != nil {
		return 0, err
	}
	match.Start()
	mirror, bytes := replica.NewMirror(spec.State.Schema.Entities, plaza.Rate), 0
	var acks []replica.Ack
	for tick := range ackLag + patchTicks {
		if tick >= ackLag {
			var w bitio.Writer
			replica.Steer{Ack: acks[tick-ackLag], First: 1}.Write(&w, spec.State.Schema.Input)
			faults = errors.Join(faults, match.Receive(0, wire.Steer{Data: w.Bytes()}))
		}
		match.Tick()
		match.Feed(0, func(data []byte) bool {
			message, err := wire.Decode(data)
			if update, ok := message.(wire.Update); ok {
				err = mirror.Apply(update.Data)
			}
			if faults = errors.Join(faults, err); tick >= ackLag {
				bytes += len(data)
			}
			return true
		})
		if err := errors.Join(faults, compare(spec, mirror, match.Game().(*plaza.Plaza))); err != nil {
			return 0, fmt.Errorf("tick %d: %w", tick+1, err)
		}
		acks = append(acks, mirror.Ack())
	}
	return float64(bytes) / patchTicks / swarm, nil
}

// compare fails unless the client has every drifter where it is now.
func compare(spec gamedef.Spec, mirror *replica.Mirror, p *plaza.Plaza) error {
	const halfStep = 1024.0 / (1<<16 - 1) / 2
	for i, want := range p.Drifters {
		c := mirror.Find(uint32(i + 1))
		if c == nil {
			return fmt.Errorf("the client lacks drifter %d", i)
		}
		if x, y := spec.State.Schema.Entities[c.Kind].Locate(c.Latest()); max(math.Abs(x-want.X), math.Abs(y-want.Y)) > 1.001*halfStep {
			return fmt.Errorf("the client has drifter %d at %v, %v and not at %v, %v", i, x, y, want.X, want.Y)
		}
	}
	return nil
}
