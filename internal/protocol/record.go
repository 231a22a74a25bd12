package protocol

import (
	"encoding/json"
	"time"
)

// Leaderboard answers GET /v1/leaderboards/{queue}.
type Leaderboard struct {
	Items   []Standing `json:"items" nullable:"false" doc:"Best first"`
	Next    string     `json:"next,omitempty" doc:"Pass it as after; missing on the last page"`
	Players int        `json:"players" doc:"How many have a rating in the queue and are not banned"`
	Me      *Standing  `json:"me,omitempty" doc:"The player's own, whatever the page; missing if they have no rating or are banned"`
}

// Standing is one line of a Leaderboard.
type Standing struct {
	Rank     int    `json:"rank" doc:"From 1. Ratings that round to the same hundredth share a rank"`
	PlayerID string `json:"player_id"`
	Name     string `json:"name,omitempty"`
	Rating
}

// Match is a room that was played and has ended.
type Match struct {
	RoomID       string      `json:"room_id"`
	Queue        string      `json:"queue"`
	Game         string      `json:"game"`
	LogicVersion int         `json:"logic_version"`
	Private      bool        `json:"private,omitempty" doc:"Friends met by a code, so they could have agreed on the result"`
	Outcome      Outcome     `json:"outcome" enum:"finished,no_show,void"`
	Cause        string      `json:"cause" doc:"What ended it, such as finished or node_lost"`
	Resumes      int         `json:"resumes,omitempty" doc:"How often it was interrupted, to go on at another node"`
	CreatedAt    time.Time   `json:"created_at"`
	EndedAt      time.Time   `json:"ended_at"`
	Seats        []MatchSeat `json:"seats" nullable:"false"`
}

// MatchSeat is how one seat of a Match fared.
type MatchSeat struct {
	PlayerID     string          `json:"player_id" doc:"It names no player if bot or erased is set"`
	Name         string          `json:"name,omitempty" doc:"At the time of the match"`
	Bot          bool            `json:"bot,omitempty"`
	Erased       bool            `json:"erased,omitempty"`
	Seat         int             `json:"seat" doc:"A player who joined late has that of the leaver whom they replaced"`
	JoinedAt     time.Time       `json:"joined_at,omitzero" required:"false" doc:"Only for a player who joined late"`
	Team         int             `json:"team"`
	HeroID       int             `json:"hero_id"`
	Rank         int             `json:"rank,omitempty" doc:"If finished: the team's. 1 is best, equal is a draw"`
	Forfeited    bool            `json:"forfeited,omitempty" doc:"The player gave up, and lost whatever the rank"`
	Absent       bool            `json:"absent,omitempty" doc:"The player never joined"`
	Rating       float64         `json:"rating" doc:"When the room was formed"`
	RatingChange *float64        `json:"rating_change,omitempty" doc:"Missing if the seat was not rated"`
	Data         json.RawMessage `json:"data,omitempty" doc:"What the game reported of the seat"`

	Account string `json:"account,omitempty" doc:"In the feed of results only: the sub of the player's JWT"`
	Flagged bool   `json:"flagged,omitempty" doc:"In the feed of results only: the player has a cheat flag"`
}
