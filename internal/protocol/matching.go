package protocol

import "encoding/json"

// Limits of matchmaking.
const (
	// MaxParty is the most players in a party.
	MaxParty = 16
	// MaxRoles is the most roles in a queue. The matcher's work doubles with each.
	MaxRoles = 8
	// MaxRegions is the most regions in a queue, and the most pings in a ticket.
	MaxRegions = 32
	// MaxLabel is the most bytes in the name of a role or a region.
	MaxLabel = 64
	// MaxPing is the highest ping that a queue may allow, in milliseconds.
	MaxPing = 10_000
	// Unreachable is the ping of a region that did not answer.
	Unreachable = MaxPing + 1
)

// Codes of parties, ready checks and regions.
const (
	CodeUnknownParty  Code = "unknown_party"
	CodeNoParty       Code = "no_party"
	CodeNotLeader     Code = "not_leader"
	CodePartyFull     Code = "party_full"
	CodePartyTooLarge Code = "party_too_large"
	CodeRulesNotMet   Code = "rules_not_met"
	CodePingsRequired Code = "pings_required"
	CodeNoReadyCheck  Code = "no_ready_check"
	CodeCooldown      Code = "cooldown"
)

// Pings is round trips in milliseconds, by region.
type Pings map[string]float64

// Choice is a party member's part of the leader's ticket.
type Choice struct {
	HeroID       int             `json:"hero_id,omitempty" minimum:"1" maximum:"2147483647" doc:"Without it, the first hero that is allowed"`
	LogicVersion int             `json:"logic_version,omitempty" minimum:"1" maximum:"2147483647" doc:"The leader cannot queue for another. Without it, any"`
	Roles        []string        `json:"roles,omitempty" maxItems:"8" doc:"The roles on offer. Without them, any"`
	Pings        Pings           `json:"pings,omitempty" maxProperties:"32" doc:"Milliseconds by region. Without them, the leader's"`
	Data         json.RawMessage `json:"data,omitempty" doc:"Any JSON of at most 1,024 bytes for the game"`
}

// Choice returns the asker's own part of a ticket.
func (t Ticket) Choice() Choice {
	return Choice{HeroID: t.HeroID, LogicVersion: t.LogicVersion, Roles: t.Roles, Pings: t.Pings, Data: t.Data}
}

// JoinParty is the body of PUT /v1/me/party.
type JoinParty struct {
	Code string `json:"code" minLength:"1" maxLength:"64" doc:"In any case, with or without its dash"`
	Choice
}

// Party is players who queue together.
type Party struct {
	Code    string        `json:"code" doc:"Lets anyone join. It changes when a member is kicked"`
	Members []PartyMember `json:"members" doc:"In the order of joining; the first is the leader"`
}

// PartyMember is what the members of a party see of each other.
type PartyMember struct {
	PlayerID string   `json:"player_id"`
	Name     string   `json:"name,omitempty"`
	HeroID   int      `json:"hero_id,omitempty"`
	Roles    []string `json:"roles,omitempty"`
}

// ReadyCheck asks a player to accept a room.
type ReadyCheck struct {
	RoomID   string `json:"room_id"`
	Accepted bool   `json:"accepted" doc:"Whether you have"`
	Ready    int    `json:"ready" doc:"How many players have"`
	Players  int    `json:"players"`
	LeftMS   int64  `json:"left_ms" doc:"The time left to answer. It stands still while the lobby is down"`
}

// Ready is the body of PUT /v1/me/ready.
type Ready struct {
	RoomID string `json:"room_id" minLength:"1" maxLength:"128" doc:"From the status's ready_check"`
	Accept bool   `json:"accept"`
}

// QueueRules answers GET /v1/queues/{queue}.
type QueueRules struct {
	Teams        int         `json:"teams"`
	TeamSize     int         `json:"team_size"`
	MaxParty     int         `json:"max_party"`
	Heroes       []int       `json:"heroes,omitempty" doc:"Missing if any is allowed"`
	UniqueHeroes bool        `json:"unique_heroes,omitempty" doc:"No hero twice in a team"`
	Roles        []RoleSeats `json:"roles,omitempty"`
	Regions      []Region    `json:"regions,omitempty"`
	Backfill     bool        `json:"backfill,omitempty" doc:"A single player may be given a leaver's seat in a running match"`
	PrivateRooms bool        `json:"private_rooms,omitempty" doc:"Whether a player may open one"`
	ReadyCheckMS int64       `json:"ready_check_ms,omitempty" doc:"The time to accept a room; missing if nobody is asked"`
}

// RoleSeats is one part of a team's composition.
type RoleSeats struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Region is where a queue's rooms may be hosted.
type Region struct {
	Name string `json:"name"`
	Ping string `json:"ping_url,omitempty" doc:"A WebSocket there that echoes a few short messages; missing while the region has no node"`
}
