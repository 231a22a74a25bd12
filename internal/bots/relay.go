package bots

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// relay plays a relay match: an input for each frame, then a vote. It returns a
// digest of the frames, or "" if the match ended before they were all there.
func (r *run) relay(ctx context.Context, room *client.Room) (seen string, err error) {
	match := room.Match()
	digest := sha256.New()
	var sent, unechoed [][]byte
	last := 0
	for frame := range room.Frames(ctx) {
		if frame.Number == 1 { // also when the match was restored to before the last frame
			digest.Reset()
			fmt.Fprintln(digest, match.Seed, match.Seats)
			seen, unechoed = "", slices.Clone(sent)
		}
		if frame.Number > r.Frames {
			continue // a node that has all the votes is about to end the match
		}
		r.tally.progressed()
		digest.Write(describe(frame))
		for _, event := range frame.Events {
			if event.Kind != game.Input || event.Seat != match.Seat {
				continue
			}
			// A restore passes over inputs that are too many to send again.
			next := slices.IndexFunc(unechoed, func(input []byte) bool { return bytes.Equal(input, event.Input) })
			if next < 0 || next > 0 && (len(sent) <= wire.MaxPendingInputs || room.Connection().Resumes == 0) {
				return "", fmt.Errorf("frame %d has an input of seat %d that is not the next one it sent", frame.Number, match.Seat)
			}
			unechoed = unechoed[next+1:]
		}
		if frame.Number == r.Frames {
			seen = string(digest.Sum(nil))
			if err := room.Vote(verdict(match.Match)...); err != nil {
				return "", err
			}
		} else if input := binary.BigEndian.AppendUint32(nil, rand.Uint32()); frame.Number > last && room.Send(input) == nil {
			sent, unechoed = append(sent, input), append(unechoed, input)
		}
		last = max(last, frame.Number)
	}
	result, err := room.Result(ctx)
	if result.Outcome == game.Void { // its players may have ended on different timelines
		seen = ""
	}
	return seen, err
}

func describe(frame client.Frame) []byte {
	b := binary.AppendVarint(binary.AppendVarint(nil, int64(frame.Number)), int64(len(frame.Events)))
	for _, e := range frame.Events {
		b = binary.AppendVarint(append(b, byte(e.Kind), byte(e.Seat)), int64(len(e.Input)))
		b = append(b, e.Input...)
	}
	return b
}

// verdict ranks the teams, the same way for every bot of a room. Newcomers win or
// lose as the seed says; later matches are draws. Wins all along would spread the
// ratings until the last bots of a round no longer fit each other's windows.
func verdict(match game.Match) []int {
	if slices.ContainsFunc(match.Seats, hasPlayed) {
		return slices.Repeat([]int{1}, match.Teams)
	}
	ranks := rand.New(rand.NewPCG(match.Seed, 0)).Perm(match.Teams)
	for team := range ranks {
		ranks[team]++
	}
	return ranks
}

// hasPlayed goes by the rating, which every bot of the room sees: a newcomer's is round, or OpenSkill's default.
func hasPlayed(s game.Seat) bool {
	return math.Mod(s.Rating, 100) != 0 && s.Rating != config.OpenSkillInitial
}
