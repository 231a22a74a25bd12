package scene

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// fadeTime is the time in which a wrong guess shrinks to about a third: too quick to feel, too slow to pop.
const fadeTime = 80 * time.Millisecond

// prediction is the part of a Scene that runs the avatar ahead of the node.
type prediction struct {
	avatar     uint32
	avatarKind int
	// confirmed is the avatar's row after all but the pending inputs, or empty.
	confirmed  schema.Row
	reconciled uint32 // the tick of that row
	// former was predicted until the tick handover. It stands still until the scene has caught up with it.
	former, handover uint32
	// miss is added to the predicted position, so that a correction does not show as a jump.
	miss [2]float64

	entity, input reflect.Value // pointers, for scratch
	from, to      schema.Row
}

// Avatar is the id of the player's own entity, or 0.
func (s *Scene) Avatar() uint32 { return s.avatar }

// Predict sets how one input changes an avatar of some type. Both arguments of step are pointers.
func (s *Scene) Predict(entity, input reflect.Type, step func(entity, input any)) {
	if input != s.schema.Input.Go {
		panic(fmt.Sprintf("the game's input is %v, not %v", s.schema.Input.Go, input))
	}
	s.kinds[s.kind(entity)].step, s.input = step, reflect.New(input)
}

func (s *Scene) predicting() bool {
	return len(s.confirmed) > 0 && s.kinds[s.avatarKind].step != nil && replica.OwnerOf(s.confirmed) == s.Seat
}

// reconcile starts the prediction again from the latest tick, once that has come whole or brought the avatar.
func (s *Scene) reconcile() {
	header := s.mirror.Latest()
	if !s.mirror.Whole() && (header.Tick == s.reconciled || !s.mirror.Brought(header.Avatar)) {
		return
	}
	s.reconciled = header.Tick
	avatar, predicted := s.avatar, s.predicting()
	s.correct(func() {
		waiting := int(s.sent - min(header.Input, s.sent))
		s.pending = slices.Delete(s.pending, 0, max(0, len(s.pending)-waiting))
		s.avatar, s.confirmed = header.Avatar, s.confirmed[:0]
		if c := s.mirror.Find(s.avatar); c != nil && c.Present() {
			s.avatarKind, s.confirmed = c.Kind, append(s.confirmed, c.Latest()...)
		}
	})
	if predicted && !s.predicts(avatar) {
		s.former, s.handover = avatar, header.Tick
	}
}

func (s *Scene) predicts(id uint32) bool { return id == s.avatar && s.predicting() }

// ahead reports whether an entity that is no longer predicted would go back in time if it were drawn at a moment.
func (s *Scene) ahead(id uint32, moment float64) bool {
	return id == s.former && moment < float64(s.handover) && !s.predicts(id) && s.find(id) != nil
}

// predict applies the pending inputs, and as much of the controls as has passed of this
// tick. So a change of the controls shows on the very next frame.
func (s *Scene) predict() schema.Blend {
	layout := s.schema.Entities[s.avatarKind]
	if !s.entity.IsValid() || s.entity.Type().Elem() != layout.Go {
		s.entity = reflect.New(layout.Go)
	}
	entity := s.entity.Elem()
	step := func(input schema.Row) {
		s.schema.Input.Unpack(s.input.Elem(), schema.Exactly(input))
		s.kinds[s.avatarKind].step(s.entity.Interface(), s.input.Interface())
	}
	pack := func(row *schema.Row) schema.Row {
		*row = append((*row)[:0], s.confirmed...)
		_ = layout.Pack(*row, entity) // the node warns of the same
		return *row
	}
	entity.SetZero()
	layout.Unpack(entity, schema.Exactly(s.confirmed))
	for _, input := range s.pending {
		step(input.Row)
	}
	blend := schema.Exactly(pack(&s.from))
	if s.steering() {
		step(s.held)
		blend.To, blend.Fraction = pack(&s.to), s.clock-math.Floor(s.clock)
	}
	return blend
}

// correct makes a change to what the prediction rests on, and hides the jump, unless the node meant one.
func (s *Scene) correct(change func()) {
	if !s.predicting() {
		change()
		return
	}
	layout, avatar, lead := s.schema.Entities[s.avatarKind], s.avatar, s.confirmed[0]
	before := layout.LocateBlend(s.predict())
	if change(); !s.predicting() || s.avatar != avatar || s.confirmed[0] != lead {
		s.miss = [2]float64{}
		return
	}
	for i, after := range layout.LocateBlend(s.predict()) {
		s.miss[i] += before[i] - after
	}
}

func (s *Scene) fade(elapsed time.Duration) {
	for i := range s.miss {
		if s.miss[i] *= math.Exp(-elapsed.Seconds() / fadeTime.Seconds()); math.Abs(s.miss[i]) < 1e-6 || s.Settled() {
			s.miss[i] = 0
		}
	}
}
