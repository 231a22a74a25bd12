package protocol

// Limits of backfill.
const (
	// MaxVacancies is the most vacancies, and the most joiners, that one heartbeat lists.
	MaxVacancies = 4096
	// MaxJoiners is the most players who join one room late, over its whole match.
	MaxJoiners = 256
)

// CodeNoVacancy refuses a Backfill whose room has ended, or no longer wants anybody in that seat.
const CodeNoVacancy Code = "no_vacancy"

// Vacancy is a leaver's seat, for which a running room wants a player.
type Vacancy struct {
	AllocationID string `json:"allocation_id"`
	Seat         int    `json:"seat" minimum:"0"`
}

// Backfill is the body of PUT /v1/backfills/{id}. It is confirmed and cancelled by that id, as an allocation is.
type Backfill struct {
	Vacancy
	Stamp  string `json:"stamp"`
	Player Seat   `json:"player"`
}

// JoinerState is what has become of a Backfill whose player has not taken the seat.
type JoinerState string

// The states. The last two are promises: the key will never open the seat.
const (
	Awaited       JoinerState = "awaited"
	NeverCame     JoinerState = "no_show"
	SeatWithdrawn JoinerState = "withdrawn"
)

// Joiner is a heartbeat's word on one Backfill.
type Joiner struct {
	AllocationID string      `json:"allocation_id" doc:"The room's"`
	BackfillID   string      `json:"backfill_id"`
	State        JoinerState `json:"state" enum:"awaited,no_show,withdrawn"`
}
