package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// PageOptions asks for part of a list. Its zero value is the first 50 items.
type PageOptions struct {
	// After is the Next of the page before.
	After string
	// Limit is at most 500.
	Limit int
}

func (p PageOptions) query() string {
	query := url.Values{"after": {p.After}}
	if p.Limit != 0 {
		query.Set("limit", strconv.Itoa(p.Limit))
	}
	return "?" + query.Encode()
}

// Leaderboard is a page of a queue's ratings.
type Leaderboard struct {
	// Standings are best first. Next is empty on the last page.
	Standings []Standing
	Next      string
	// Players is how many have a rating in the queue.
	Players int
	// Me is the player's own standing, whatever the page, or nil if they have no rating.
	Me *Standing
}

// Standing is one line of a leaderboard.
type Standing struct {
	// Rank counts from 1. Ratings that round to the same hundredth share one.
	Rank     int
	PlayerID string
	Name     string
	Rating   float64
	Games    int
	// Deviation is how unsure the rating is, under Glicko-2 and OpenSkill.
	Deviation float64
}

func standingOf(s protocol.Standing) Standing {
	return Standing{Rank: s.Rank, PlayerID: s.PlayerID, Name: s.Name, Rating: s.Rating.Rating, Games: s.Games, Deviation: s.Deviation}
}

// Leaderboard returns a page of a queue's ratings. It fails with the code "unknown_queue".
func (c *Client) Leaderboard(ctx context.Context, queue string, page PageOptions) (Leaderboard, error) {
	var reply protocol.Leaderboard
	if err := c.call(ctx, request{method: http.MethodGet, path: "/v1/leaderboards/" + url.PathEscape(queue) + page.query()}, &reply); err != nil {
		return Leaderboard{}, err
	}
	board := Leaderboard{Next: reply.Next, Players: reply.Players}
	for _, s := range reply.Items {
		board.Standings = append(board.Standings, standingOf(s))
	}
	if reply.Me != nil {
		board.Me = new(standingOf(*reply.Me))
	}
	return board, nil
}

// MatchHistory is a page of a player's matches.
type MatchHistory struct {
	// Matches are latest first. Next is empty on the last page.
	Matches []PastMatch
	Next    string
}

// PastMatch is a match that has ended.
type PastMatch struct {
	RoomID, Queue string
	// Private marks a match of a private room.
	Private bool
	// Outcome is "finished", "no_show" or "void".
	Outcome string
	EndedAt time.Time
	Seats   []PastSeat
}

// PastSeat is how one seat of a match fared.
type PastSeat struct {
	// PlayerID names nobody if Bot or Erased is set. Name is as it was then.
	PlayerID, Name string
	Bot, Erased    bool
	// JoinedAt is zero unless the player took over the Seat from a leaver.
	Seat         int
	JoinedAt     time.Time
	Team, HeroID int
	// Rank is the team's, if the match finished. Whoever Forfeited lost all the same.
	Rank              int
	Forfeited, Absent bool
	// Rating is from before the match. RatingChange is nil if the seat was not rated.
	Rating       float64
	RatingChange *float64
	// Data is what the game reported of the seat.
	Data json.RawMessage
}

// Matches returns a page of the player's matches that have ended.
func (c *Client) Matches(ctx context.Context, page PageOptions) (MatchHistory, error) {
	var reply struct {
		Items []protocol.Match
		Next  string
	}
	if err := c.call(ctx, request{method: http.MethodGet, path: "/v1/me/matches" + page.query()}, &reply); err != nil {
		return MatchHistory{}, err
	}
	history := MatchHistory{Next: reply.Next}
	for _, m := range reply.Items {
		match := PastMatch{RoomID: m.RoomID, Queue: m.Queue, Private: m.Private, Outcome: string(m.Outcome), EndedAt: m.EndedAt}
		for _, s := range m.Seats {
			match.Seats = append(match.Seats, PastSeat{
				PlayerID: s.PlayerID, Name: s.Name, Bot: s.Bot, Erased: s.Erased, Seat: s.Seat, JoinedAt: s.JoinedAt, Team: s.Team, HeroID: s.HeroID,
				Rank: s.Rank, Forfeited: s.Forfeited, Absent: s.Absent, Rating: s.Rating, RatingChange: s.RatingChange, Data: s.Data,
			})
		}
		history.Matches = append(history.Matches, match)
	}
	return history, nil
}
