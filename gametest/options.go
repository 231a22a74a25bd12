package gametest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Options describes a match. The zero value is the game's own teams on a perfect network.
type Options struct {
	Seed uint64
	// Teams and TeamSize are a queue's, and the game's own if zero. Every hero is 1.
	Teams, TeamSize int
	// Seats takes the place of those two. The node plays the seats that are marked Bot.
	Seats []game.Seat
	// Settings is the queue's JSON for the game.
	Settings json.RawMessage
	// LogicVersion is the game's latest if zero.
	LogicVersion int
	// RoundTrip is each player's. Jitter holds each message up by as much again, at most.
	RoundTrip, Jitter time.Duration
	// Predict turns prediction on for every player of a lockstep game.
	Predict bool
	// Loss is the share of updates and inputs that are lost in state sync. Above zero, they may also overtake each other.
	Loss float64
}

func (o Options) create(spec gamedef.Spec) (protocol.Create, error) {
	create := protocol.Create{Seed: o.Seed, Settings: o.Settings, LogicVersion: cmp.Or(o.LogicVersion, spec.LatestVersion())}
	if o.RoundTrip < 0 || o.Jitter < 0 {
		return create, fmt.Errorf("a round trip of %v and a jitter of %v: neither may be negative", o.RoundTrip, o.Jitter)
	}
	if !(o.Loss >= 0 && o.Loss <= 1) {
		return create, fmt.Errorf("the loss is %v; it must be from 0 to 1", o.Loss)
	}
	seats, err := o.seats(spec)
	if err != nil {
		return create, err
	}
	for seat, s := range seats {
		if s.Bot && !spec.PlaysBots() {
			return create, fmt.Errorf("seat %d is a bot's, but the game %s", seat, spec.WhyNoBots())
		}
		create.Seats = append(create.Seats, seatOf(s))
	}
	return create, gamedef.CheckContent(create)
}

// seats refuses what no lobby would make.
func (o Options) seats(spec gamedef.Spec) (seats []game.Seat, _ error) {
	if len(o.Seats) == 0 {
		spec.Teams, spec.TeamSize = cmp.Or(o.Teams, spec.Teams), cmp.Or(o.TeamSize, spec.TeamSize)
		if err := spec.Validate(); err != nil {
			return nil, err
		}
		for seat := range spec.Teams * spec.TeamSize {
			seats = append(seats, game.Seat{PlayerID: fmt.Sprint("player", seat), Team: seat / spec.TeamSize, HeroID: 1, Rating: 1500})
		}
		return seats, nil
	}
	if o.Teams != 0 || o.TeamSize != 0 {
		return nil, errors.New("the options have Seats, and Teams or TeamSize too; give one or the other")
	}
	if len(o.Seats) > protocol.MaxSeats {
		return nil, fmt.Errorf("there are %d seats; the most is %d", len(o.Seats), protocol.MaxSeats)
	}
	last := 1
	for seat, s := range o.Seats {
		if last = max(last, s.Team); s.Team < 0 {
			return nil, fmt.Errorf("seat %d is on team %d; teams count from 0", seat, s.Team)
		}
	}
	for team := 0; team <= last; team++ {
		if !slices.ContainsFunc(o.Seats, func(s game.Seat) bool { return s.Team == team }) {
			return nil, fmt.Errorf("no seat is on team %d; a match has two teams or more, which count from 0", team)
		}
	}
	return o.Seats, nil
}

func seatOf(s game.Seat) protocol.Seat {
	return protocol.Seat{
		PlayerID: s.PlayerID, Team: s.Team, HeroID: s.HeroID, Rating: s.Rating,
		Bot: s.Bot, Name: s.Name, Profile: s.Profile, Data: s.Data, Role: s.Role,
	}
}
