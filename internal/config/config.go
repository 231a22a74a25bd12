// Package config owns the lobby's YAML file: its shape, its defaults and its limits.
package config

import (
	"math"
	"time"
)

// Config is the whole file, with defaults filled in.
type Config struct {
	Tick       time.Duration `yaml:"tick"`
	NodeLease  time.Duration `yaml:"node_lease"`
	Allocation Allocation    `yaml:"allocation"`
	Resume     Resume        `yaml:"resume"`
	Retention  Retention     `yaml:"retention"`
	Login      Login         `yaml:"login"`
	Queues     []Queue       `yaml:"queues"`
}

// Allocation bounds the lobby's calls to nodes.
type Allocation struct {
	Concurrency int           `yaml:"concurrency"`
	Timeout     time.Duration `yaml:"timeout"`
}

// Resume bounds how far the lobby goes to keep a match alive that has lost its node.
type Resume struct {
	// Limit is how many such losses one match survives. Zero turns resuming off.
	Limit int `yaml:"limit"`
	// Timeout is how long it waits for another node.
	Timeout time.Duration `yaml:"timeout"`
}

// Retention bounds what the store keeps of the past.
type Retention struct {
	// History is how many transitions are kept for each player.
	History int `yaml:"history"`
	// Rooms is how long a room is kept after it ended.
	Rooms time.Duration `yaml:"rooms"`
	// Replays is how long a replay is kept, at most as long as its room.
	Replays time.Duration `yaml:"replays"`
	// Actions is how long an entry stays in the log of what operators did.
	Actions time.Duration `yaml:"actions"`
}

// Queue is one way to play a game.
type Queue struct {
	Name       string        `yaml:"name"`
	Game       string        `yaml:"game"`
	Teams      int           `yaml:"teams"`
	TeamSize   int           `yaml:"team_size"`
	Capacity   int           `yaml:"capacity"`
	TicketTTL  time.Duration `yaml:"ticket_ttl"`
	Heroes     []int         `yaml:"heroes"`
	Window     Window        `yaml:"window"`
	Split      Split         `yaml:"split"`
	Rating     Rating        `yaml:"rating"`
	Settings   Settings      `yaml:"settings"`
	Spectators Spectators    `yaml:"spectators"`
	BotFill    BotFill       `yaml:"bot_fill"`
	Backfill   bool          `yaml:"backfill"`

	MaxParty     int        `yaml:"max_party"`
	Roles        []Role     `yaml:"roles"`
	UniqueHeroes bool       `yaml:"unique_heroes"`
	Regions      []string   `yaml:"regions"`
	Ping         Window     `yaml:"ping"`
	ReadyCheck   ReadyCheck `yaml:"ready_check"`

	PrivateRooms PrivateRooms `yaml:"private_rooms"`
}

// Seats is the number of players in one of the queue's rooms.
func (q *Queue) Seats() int { return q.Teams * q.TeamSize }

// Window is the rating gap, or the ping, that a ticket accepts as it waits.
type Window struct {
	Initial float64       `yaml:"initial"`
	Step    float64       `yaml:"step"`
	Every   time.Duration `yaml:"every"`
	Max     float64       `yaml:"max"`
}

// At is the window after waiting that long.
func (w Window) At(waited time.Duration) float64 {
	return min(w.Max, w.Initial+w.Step*float64(max(waited, 0)/w.Every))
}

// Widest is what the window comes to in the end. Without a step, that is not Max.
func (w Window) Widest() float64 { return w.At(math.MaxInt64) }

// Split is a way to divide a room's players into teams.
type Split string

// The splits.
const (
	Balanced Split = "balanced"
	Snake    Split = "snake"
)

// Spectators says who may watch a queue's rooms. Each room stores a copy, as JSON.
type Spectators struct {
	// Delay keeps what spectators see too old to help a player.
	Delay time.Duration `json:"delay" yaml:"delay"`
	// Limit is how many watch one room at once. Zero allows none.
	Limit int `json:"limit" yaml:"limit"`
}

// BotFill says when the game's bot takes a room's empty seats.
type BotFill struct {
	// After is how long a ticket waits for people alone. Zero is for ever.
	After time.Duration `yaml:"after"`
	// Rated lets a match with bots change its players' ratings.
	Rated bool `yaml:"rated"`
}

// Default is the configuration of a file that names only these queues.
func Default(queues ...Queue) Config {
	return Config{
		Tick:       100 * time.Millisecond,
		NodeLease:  15 * time.Second,
		Allocation: Allocation{Concurrency: 8, Timeout: 2 * time.Second},
		Resume:     Resume{Limit: 3, Timeout: 30 * time.Second},
		Retention:  Retention{History: 200, Rooms: 30 * 24 * time.Hour, Replays: 7 * 24 * time.Hour, Actions: 365 * 24 * time.Hour},
		Login:      Login{Device: true},
		Queues:     queues,
	}
}

// DefaultQueue is a queue that sets only its name and game.
func DefaultQueue(name, game string) Queue {
	q := Queue{
		Name:       name,
		Game:       game,
		Teams:      2,
		TeamSize:   1,
		Capacity:   100_000,
		TicketTTL:  30 * time.Second,
		Window:     Window{Every: 5 * time.Second},
		Split:      Balanced,
		Spectators: Spectators{Delay: 30 * time.Second, Limit: 32},
		MaxParty:   1,
		Ping:       Window{Initial: 60, Step: 20, Every: 5 * time.Second, Max: 200},
		ReadyCheck: ReadyCheck{Cooldown: 30 * time.Second, MaxCooldown: 15 * time.Minute, Forgive: 12 * time.Hour},

		PrivateRooms: PrivateRooms{Limit: 10_000, TTL: 15 * time.Minute},
	}
	q.UseRating(Elo)
	return q
}
