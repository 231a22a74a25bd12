package protocol

import (
	"encoding/json"
	"regexp"
	"slices"
)

// Limits of the node protocol.
const (
	// MaxSeats is the most players in a room.
	MaxSeats = 256
	// MaxNodeRooms is the most allocations that one heartbeat lists.
	MaxNodeRooms = 50_000
	// MaxReplay is the most bytes in the body of PUT /v1/rooms/{room_id}/replay.
	MaxReplay = 32 << 20
	// MaxName is the most bytes in a player's display name.
	MaxName = 128
	// MaxProfile is the most bytes of JSON in a player's profile.
	MaxProfile = 4 << 10
	// MaxSeatData is the most bytes of JSON in a ticket's data, and in a result's data for one seat.
	MaxSeatData = 1 << 10
	// MaxSettings is the most bytes of JSON in a queue's settings.
	MaxSettings = 16 << 10
)

// NodeIDRule says in words what ValidNodeID checks. An id appears in URLs, logs and metrics.
const NodeIDRule = "1 to 128 letters, digits, '.', '_', ':' or '-', starting with a letter or digit"

var nodeID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

// ValidNodeID reports whether a node may have that id.
func ValidNodeID(id string) bool { return nodeID.MatchString(id) }

// Heartbeat is the body of PUT /v1/nodes/{id}.
type Heartbeat struct {
	URL         string   `json:"url" minLength:"1" maxLength:"2048" doc:"The base URL of the node's admin listener"`
	Instance    string   `json:"instance" minLength:"1" maxLength:"128" doc:"A random id kept in the node's data folder"`
	Starts      int64    `json:"starts" minimum:"0" doc:"How often that instance has started"`
	Allocations []string `json:"allocations" required:"false" maxItems:"50000" doc:"The allocations that the node holds"`
	Left        []Leaver `json:"left,omitempty" maxItems:"50000" doc:"Players who gave up a match that goes on; repeat each until a heartbeat is answered"`
	Phase       Phase    `json:"phase,omitempty" enum:"draining,stopped" doc:"Missing while the node takes rooms. Stopped gives up the lease, and any room with it"`

	Vacancies []Vacancy `json:"vacancies,omitempty" maxItems:"4096" doc:"All the seats for which rooms want a player now"`
	Joiners   []Joiner  `json:"joiners,omitempty" maxItems:"4096" doc:"Backfills whose player has not connected; repeat each that is given up until a heartbeat is answered"`
}

// Leaver is a player who gave up their seat for good.
type Leaver struct {
	AllocationID string `json:"allocation_id"`
	PlayerID     string `json:"player_id"`
}

// Lease answers a Heartbeat.
type Lease struct {
	LeaseMS int64    `json:"lease_ms" doc:"How long the node may stay silent"`
	Active  []string `json:"active" doc:"Allocations and backfills whose players have been given their keys"`
	Drop    []string `json:"drop" doc:"Allocations and backfills that do not count and must be closed"`
	Drain   bool     `json:"drain" doc:"Whether the node should refuse new rooms, finish the others and exit"`
}

// Outcome is how a match ended.
type Outcome string

// The outcomes. Only Finished changes ratings.
const (
	Finished Outcome = "finished"
	NoShow   Outcome = "no_show"
	Void     Outcome = "void"
)

// Result is the body of POST /v1/rooms/{room_id}/result.
type Result struct {
	AllocationID string   `json:"allocation_id" minLength:"1" maxLength:"128"`
	Outcome      Outcome  `json:"outcome" enum:"finished,no_show,void"`
	Ranks        []int    `json:"ranks,omitempty" maxItems:"256" doc:"If finished: one for each team, 1 is best, equal is a draw"`
	Forfeited    []string `json:"forfeited,omitempty" maxItems:"256" doc:"If finished: players who are rated as losers whatever their team's rank"`
	Absent       []string `json:"absent,omitempty" maxItems:"256" doc:"If no_show: the players who never joined"`
	Joined       []string `json:"joined,omitempty" maxItems:"256" doc:"The backfills whose player took the seat"`
	Flags        []Flag   `json:"flags,omitempty" maxItems:"512" doc:"Players whose checksums or votes disagreed with the room's"`
	Reason       string   `json:"reason,omitempty" doc:"Why the match ended this way, for operators; the first 256 characters are kept"`
	Damaged      bool     `json:"damaged,omitempty" doc:"If void: the room's checkpoint could not be restored"`

	Data []json.RawMessage `json:"data,omitempty" maxItems:"256" doc:"If finished: what the game reports of each seat, in order; any JSON of at most 1,024 bytes, or null"`
}

// Offence is why a player was flagged.
type Offence string

// The offences.
const (
	// Desync is a checksum that differs from the majority's or the node's.
	Desync Offence = "desync"
	// FalseResult is a vote that differs from the majority's or the node's.
	FalseResult Offence = "false_result"
	// NoMajority is a part in a disagreement that nobody could settle. It blames nobody.
	NoMajority Offence = "no_majority"
)

// Flag marks a player who disagreed with their room.
type Flag struct {
	PlayerID string  `json:"player_id"`
	Offence  Offence `json:"offence" enum:"desync,false_result,no_majority"`
	Frame    int     `json:"frame,omitempty" minimum:"0" doc:"The first frame known to differ"`
}

// Capacity answers GET /v1/capacity.
type Capacity struct {
	Accepting   bool   `json:"accepting"`
	ActiveRooms int    `json:"active_rooms"`
	MaxRooms    int    `json:"max_rooms"`
	Stamp       string `json:"stamp"`
	Games       Games  `json:"games"`
	// Region is where the node stands, and Ping the ws:// or wss:// URL at which players measure their way to it.
	Region string `json:"region,omitempty"`
	Ping   string `json:"ping_url,omitempty"`
}

// Free is how many more rooms the node would take.
func (c Capacity) Free() int {
	if !c.Accepting || c.MaxRooms <= c.ActiveRooms {
		return 0
	}
	return c.MaxRooms - c.ActiveRooms
}

// Games is what a node can host.
type Games []Game

// Game is one game of a node. No logic versions means any.
type Game struct {
	Name          string `json:"name"`
	LogicVersions []int  `json:"logic_versions"`
	// Bots says that the node can play this game's empty seats.
	Bots bool `json:"bots,omitempty"`
	// Resumable says that the node sends checkpoints of this game's matches, and can go on from one.
	Resumable bool `json:"resumable,omitempty"`
}

// Hosts reports whether the list has the game at that logic version.
func (gs Games) Hosts(name string, logicVersion int) bool {
	return slices.ContainsFunc(gs, func(g Game) bool { return g.is(name, logicVersion) })
}

// PlaysBots reports whether the list has the game at that logic version, with its bot.
func (gs Games) PlaysBots(name string, logicVersion int) bool {
	return slices.ContainsFunc(gs, func(g Game) bool { return g.Bots && g.is(name, logicVersion) })
}

func (g Game) is(name string, logicVersion int) bool {
	return g.Name == name && (len(g.LogicVersions) == 0 || slices.Contains(g.LogicVersions, logicVersion))
}

// Create is the body of PUT /v1/allocations/{id}.
type Create struct {
	RequestID    string `json:"request_id"`
	RoomID       string `json:"room_id"`
	Stamp        string `json:"stamp"`
	Queue        string `json:"queue"`
	Game         string `json:"game"`
	LogicVersion int    `json:"logic_version"`
	Seed         uint64 `json:"seed,string"`
	Seats        []Seat `json:"seats"`
	// Spectators is missing if the room allows none.
	Spectators Spectators `json:"spectators,omitzero"`
	// Settings is the queue's own JSON for the game.
	Settings json.RawMessage `json:"settings,omitempty"`
	// Backfill says that the room may ask for players in its leavers' seats.
	Backfill bool `json:"backfill,omitempty"`
	// RoomKey seals the room's checkpoints: 256 bits in hex, the same for every attempt, and never shown to a player.
	// It is missing if the lobby will not resume the room.
	RoomKey string `json:"room_key,omitempty"`
	// Resume is missing for a match that has not begun.
	Resume *Resume `json:"resume,omitempty"`
}

// Seat is one player's place in a Create.
type Seat struct {
	PlayerID string  `json:"player_id"`
	Team     int     `json:"team"`
	HeroID   int     `json:"hero_id"`
	Rating   float64 `json:"rating"`
	Key      string  `json:"key"`
	// Bot marks a seat that the node plays. It has no key, and its id names no player.
	Bot  bool   `json:"bot,omitempty"`
	Name string `json:"name,omitempty"`
	Role string `json:"role,omitempty"`
	// Profile is written by the operator. Data is the client's choice, so untrusted.
	Profile json.RawMessage `json:"profile,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Entry is where players reach a room. It answers a Create.
type Entry struct {
	UDP       string `json:"udp,omitempty" doc:"host:port"`
	WebSocket string `json:"websocket,omitempty" doc:"A ws:// or wss:// URL"`
}

// Existence is a node's word on one allocation.
type Existence string

// Absent is a promise: the node will never create that allocation.
const (
	Created Existence = "created"
	Pending Existence = "pending"
	Absent  Existence = "absent"
)

// Confirmation answers POST /v1/allocations/{id}/confirm.
type Confirmation struct {
	State Existence `json:"state"`
	Entry
}
