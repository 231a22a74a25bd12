package protocol

import (
	"encoding/json"
	"time"
)

// State is where a player is. A player is always in exactly one.
type State string

// The four states.
const (
	Idle       State = "idle"
	Queued     State = "queued"
	Allocating State = "allocating"
	Matched    State = "matched"
)

// MaxWait is the longest that a long poll stays open. It is below the minute
// after which common proxies cut an idle request.
const MaxWait = 50 * time.Second

// Login is the body of POST /v1/login.
type Login struct {
	Token    string `json:"token,omitempty" minLength:"1" doc:"A JWT of the studio's own accounts, in place of device_id"`
	DeviceID string `json:"device_id,omitempty" minLength:"16" maxLength:"128" doc:"A secret that the device keeps; the same one is the same player"`
}

// Session answers a Login.
type Session struct {
	PlayerID string `json:"player_id"`
	Token    string `json:"token" doc:"The bearer token for every other player route"`
}

// Me answers GET /v1/me.
type Me struct {
	PlayerID string            `json:"player_id"`
	Name     string            `json:"name,omitempty" doc:"The display name, once there is one"`
	Account  string            `json:"account,omitempty" doc:"The sub of the studio's JWT, for a player who has one"`
	Profile  json.RawMessage   `json:"profile,omitempty" doc:"The operator's JSON about the player"`
	Disputed int               `json:"disputed" doc:"Matches in which the player was flagged"`
	Ratings  map[string]Rating `json:"ratings" doc:"By queue; a queue not yet played is missing"`
}

// Rating is a player's standing in one queue.
type Rating struct {
	Rating    float64 `json:"rating"`
	Games     int     `json:"games"`
	Deviation float64 `json:"deviation,omitempty" doc:"Under Glicko-2 and OpenSkill: how unsure the rating is"`
}

// Ticket is the body of PUT /v1/me/ticket.
type Ticket struct {
	Queue        string `json:"queue" minLength:"1" maxLength:"64"`
	HeroID       int    `json:"hero_id" minimum:"1" maximum:"2147483647"`
	LogicVersion int    `json:"logic_version" minimum:"1" maximum:"2147483647" doc:"Only equal versions share a room"`

	Data       json.RawMessage `json:"data,omitempty" doc:"Any JSON of at most 1,024 bytes for the game, such as a loadout"`
	NoBots     bool            `json:"no_bots,omitempty" doc:"Wait for people, however long, in a queue that fills seats with bots"`
	NoBackfill bool            `json:"no_backfill,omitempty" doc:"Never take a leaver's seat in a running match"`
	Roles      []string        `json:"roles,omitempty" maxItems:"8" doc:"The roles on offer, in a queue that has roles. Without them, any"`
	Pings      Pings           `json:"pings,omitzero" required:"false" maxProperties:"32" doc:"Milliseconds by region. A queue that has regions requires it; a region left out counts as its ping.max"`
}

// Status says where a player is.
type Status struct {
	State    State     `json:"state" enum:"idle,queued,allocating,matched"`
	Revision int64     `json:"revision" doc:"Grows with each change; pass it as since to wait for the next"`
	Cause    string    `json:"cause,omitempty" doc:"What led to this state"`
	Queue    string    `json:"queue,omitempty" doc:"Unless idle"`
	QueuedAt time.Time `json:"queued_at,omitzero" required:"false" doc:"While queued: since when the ticket has waited"`
	Window   *float64  `json:"window,omitempty" doc:"While queued: the largest rating gap that the ticket accepts now"`
	Outdated bool      `json:"outdated,omitempty" doc:"While queued: the nodes host only later logic versions than the ticket's, so the player should update"`
	Room     *Room     `json:"room,omitempty" doc:"While matched"`
	Resuming string    `json:"resuming_room_id,omitempty" doc:"While allocating: the id of the room whose match was interrupted, and is about to go on"`
	Void     string    `json:"void,omitempty" doc:"While idle because a match was void: why, in words"`

	Party       *Party       `json:"party,omitempty" doc:"In any state"`
	ReadyCheck  *ReadyCheck  `json:"ready_check,omitempty" doc:"While allocating, in a queue that has one"`
	PrivateRoom *PrivateRoom `json:"private_room,omitempty" doc:"In any state but queued"`
	CooldownMS  int64        `json:"cooldown_ms,omitempty" doc:"How long the player may not queue, after declining or missing a ready check"`
}

// Room tells a matched player how to take their seat.
type Room struct {
	ID     string `json:"id"`
	Seat   int    `json:"seat"`
	Team   int    `json:"team"`
	Role   string `json:"role,omitempty" doc:"In a queue that has roles"`
	Region string `json:"region,omitempty" doc:"In a queue that has regions"`
	Late   bool   `json:"late,omitempty" doc:"The seat is a leaver's, in a running match that will not rate this player"`
	Key    string `json:"key" doc:"The secret that opens this seat"`
	// Resumes tells a newer attempt at the same room from the one that a client is in.
	Resumes int `json:"resumes,omitempty" doc:"How often the match has been given a new attempt, each with its own key and addresses"`
	Entry
}
