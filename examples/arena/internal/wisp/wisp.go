// Package wisp is the flight of the arena's wisp: what its network sees, and what the network's
// answer does. The game and the trainer share it, so the wisp plays by the rules that it learnt.
package wisp

import (
	_ "embed"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/kit/policy"
)

// The sizes of the network's input and output.
const (
	Observations = 7
	Actions      = 2
)

const (
	topSpeed     = 7.5
	acceleration = 45
)

//go:generate go run ./train -out wisp.onnx
//go:embed wisp.onnx
var trained []byte

// Trained is the network that the program in the train folder made.
var Trained = func() *policy.Model {
	model, err := policy.Parse(trained)
	if err != nil {
		panic(err)
	}
	return model
}()

// Encounter is a wisp and the hero that it haunts.
type Encounter struct {
	Pos, Velocity, Home geo.Vec
	Hero                geo.Vec
	HeroAim             float64
}

// axes point at the hero and across. Measured along them, every side of a hero is the same lesson.
func (e Encounter) axes() (ahead, aside geo.Vec) {
	ahead = e.Pos.Towards(e.Hero)
	return ahead, ahead.Side()
}

// Observe fills the network's input, with numbers of about -1 to 1.
func (e Encounter) Observe(observation []float32) {
	ahead, aside := e.axes()
	distance, home := e.Pos.Dist(e.Hero), e.Home.Sub(e.Pos)
	offTarget := geo.Heading(e.HeroAim).Dot(aside) * distance
	for i, value := range [Observations]float64{
		distance/3 - 1, min(max(offTarget/2, -1), 1),
		e.Velocity.Dot(ahead) / topSpeed, e.Velocity.Dot(aside) / topSpeed, e.Velocity.Len() / topSpeed,
		home.Dot(ahead) / 8, home.Dot(aside) / 8,
	} {
		observation[i] = float32(value)
	}
}

// Fly returns the encounter after the network's output has pushed the wisp for a while.
func (e Encounter) Fly(thrust []float32, seconds float64) Encounter {
	ahead, aside := e.axes()
	push := ahead.Scale(float64(thrust[0])).Add(aside.Scale(float64(thrust[1]))).Limit(1)
	e.Velocity = e.Velocity.Add(push.Scale(acceleration * seconds)).Limit(topSpeed)
	e.Pos = e.Pos.Add(e.Velocity.Scale(seconds))
	return e
}
