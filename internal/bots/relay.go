package bots

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skirmish/skirmish/client"
)

// surrenderGrace is how long an interrupted bot tries to free its room.
const surrenderGrace = 2 * time.Second

// play takes one bot through one match.
func (r *run) play(ctx context.Context, player *bot) {
	queued := time.Now()
	room, err := player.Play(ctx, client.Ticket{Queue: r.Queue, HeroID: r.Hero, LogicVersion: r.LogicVersion})
	if err != nil {
		r.abort(err) // without this bot, another has no opponent
		return
	}
	defer room.Close()
	r.tally.seated(time.Since(queued))
	if r.Rebind > 0 {
		go player.roam(room, r.Rebind, r.tally.rebound)
	}
	match := room.Match()
	if seats := len(match.Seats); r.Players%seats != 0 {
		r.abort(fmt.Errorf("a room of queue %q takes %d players, so some of %d would be left out; use a multiple of %[2]d", r.Queue, seats, r.Players))
	}

	seen, err := r.relay(ctx, room)
	var counted client.Status
	if err == nil || errors.Is(err, client.ErrRoomGone) {
		counted, err = room.Counted(ctx)
	}
	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), surrenderGrace)
		defer cancel()
		_ = room.Surrender(ctx) // failing that, the bot forfeits
		return
	}
	r.tally.connected(room.Connection())
	r.tally.played(match.RoomID, counted.Cause, seen, err)
	_ = r.bar.Add(1)
}

// relay plays a relay match: an input for each frame, then a vote. It returns a
// digest of the frames, or "" if the match ended before they were all there.
func (r *run) relay(ctx context.Context, room *client.Room) (seen string, err error) {
	match := room.Match()
	digest := sha256.New()
	fmt.Fprintln(digest, match.Seed, match.Seats)
	var unechoed [][]byte
	for frame := range room.Frames(ctx) {
		if frame.Number > r.Frames {
			continue // a node that has all the votes is about to end the match
		}
		r.tally.progressed()
		digest.Write(describe(frame))
		for _, event := range frame.Events {
			if event.Kind != client.Input || event.Seat != match.Seat {
				continue
			}
			if len(unechoed) == 0 || !bytes.Equal(unechoed[0], event.Data) {
				return "", fmt.Errorf("frame %d has an input of seat %d that is not the next one it sent", frame.Number, match.Seat)
			}
			unechoed = unechoed[1:]
		}
		if frame.Number == r.Frames {
			seen = string(digest.Sum(nil))
			if err := room.Vote(verdict(match)...); err != nil {
				return "", err
			}
		} else if input := binary.BigEndian.AppendUint32(nil, rand.Uint32()); room.Send(input) == nil {
			unechoed = append(unechoed, input)
		}
	}
	_, err = room.Result(ctx)
	return seen, err
}

func describe(frame client.Frame) []byte {
	b := binary.AppendVarint(binary.AppendVarint(nil, int64(frame.Number)), int64(len(frame.Events)))
	for _, e := range frame.Events {
		b = binary.AppendVarint(append(b, byte(e.Kind), byte(e.Seat)), int64(len(e.Data)))
		b = append(b, e.Data...)
	}
	return b
}

// verdict ranks the teams, the same way for every bot of a room. Newcomers, known by
// their round rating, win or lose as the seed says; later matches are draws. Wins
// all along would spread the ratings until the last bots of a round no longer fit
// each other's windows.
func verdict(match client.Match) []int {
	if slices.ContainsFunc(match.Seats, func(s client.Seat) bool { return math.Mod(s.Rating, 100) != 0 }) {
		return slices.Repeat([]int{1}, match.Teams)
	}
	ranks := rand.New(rand.NewPCG(match.Seed, 0)).Perm(match.Teams)
	for team := range ranks {
		ranks[team]++
	}
	return ranks
}
