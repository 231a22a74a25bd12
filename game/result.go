package game

import (
	"cmp"
	"encoding/json"
)

// Result is the end of a match.
type Result struct {
	Outcome Outcome
	// Ranks has one for each team if Finished: 1 is best, and equal is a draw.
	Ranks []int
	// Forfeited lists the seats that are rated as losers whatever their team's rank.
	Forfeited []int
	Flags     []Flag
	// Reason is for people.
	Reason string
	// Data is empty, or holds what a [Reporter] says of each seat: JSON, or nil.
	Data []json.RawMessage
}

// RanksByScore turns each team's score into its rank. The highest is 1, and equal scores share a rank.
func RanksByScore[N cmp.Ordered](scores []N) []int {
	ranks := make([]int, len(scores))
	for team, score := range scores {
		ranks[team] = 1
		for _, other := range scores {
			if cmp.Less(score, other) {
				ranks[team]++
			}
		}
	}
	return ranks
}

// Outcome is how a match ended.
type Outcome string

// The outcomes.
const (
	Finished Outcome = "finished" // rated by its ranks
	Void     Outcome = "void"     // not rated
	Left     Outcome = "left"     // this player forfeited, and the others play on
)

// Flag marks a seat that disagreed with its room, by cheating or by a bug in the game.
type Flag struct {
	Seat    int
	Offence Offence
	// Frame is the first one known to differ, or zero if only a vote did.
	Frame int
}

// Offence is why a seat was flagged.
type Offence string

// The offences. The judge is the node in a verified game, and the majority in a relay game.
const (
	Desync      Offence = "desync"       // its checksum differed from the judge's
	FalseResult Offence = "false_result" // its vote did
	NoMajority  Offence = "no_majority"  // it was party to a dispute that nobody could judge
)
