package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Refusals of ready checks.
var (
	ErrNoReadyCheck = errors.New("that room is not waiting for the player's answer")
	ErrCooldown     = errors.New("a room was declined or missed")
)

// Causes of ready checks.
const (
	// AskedReady takes the place of RoomReserved in a queue with a ready check.
	AskedReady     Cause = "ready_check"
	Declined       Cause = "declined"
	NotReady       Cause = "not_ready"
	OthersNotReady Cause = "others_not_ready"
)

// maxToldOfReady is the largest room whose players all hear of each acceptance, at a cost of its size squared.
const maxToldOfReady = 24

// Cooldown keeps a player who declined or missed a room out of every queue.
type Cooldown struct {
	Until time.Time `json:"until"`
	// Declines is how many there have been since the player was last forgiven.
	Declines int `json:"declines"`
}

// CooldownLeft is how long the player may not queue.
func (p *Player) CooldownLeft(now time.Time) time.Duration {
	if p.Cooldown == nil {
		return 0
	}
	return max(p.Cooldown.Until.Sub(now), 0)
}

func (p *Player) checkCooldown(now time.Time) error {
	if left := p.CooldownLeft(now); left > 0 {
		return fmt.Errorf("%w: player %s may queue again in %v", ErrCooldown, p.ID, (left + time.Second - 1).Truncate(time.Second))
	}
	return nil
}

// AwaitsReady reports whether the room waits for a player to accept. Until none is left, no node is asked.
func (r *Room) AwaitsReady() bool { return r.State == Reserved && r.Unaccepted() }

// Unaccepted reports whether the room has, or had, a ready check that not everybody accepted.
func (r *Room) Unaccepted() bool {
	return r.Setup.ReadyCheck.Timeout > 0 && slices.ContainsFunc(r.Seats, Seat.unready)
}

func (s Seat) unready() bool { return !s.Ready && !s.IsBot() && s.Late == nil }

// ReadyCheck returns how a room's check stands for one of its players, without the time left.
func (r *Room) ReadyCheck(id PlayerID) *protocol.ReadyCheck {
	check := &protocol.ReadyCheck{RoomID: r.ID}
	for _, seat := range r.Seats {
		if !seat.IsBot() {
			check.Players++
		}
		if seat.Ready {
			check.Ready++
			check.Accepted = check.Accepted || seat.Player == id
		}
	}
	return check
}

// Answer takes a player's answer to a room's ready check. A repeated acceptance
// changes nothing, and one can be taken back while the room waits for others.
func (s *Store) Answer(ctx context.Context, id PlayerID, roomID string, accept bool) (Player, error) {
	return s.changePlayer(ctx, id, func(t *tx, p Player) error {
		if p.RoomID != roomID || roomID == "" {
			return fmt.Errorf("%w: they are %s, and not in it", ErrNoReadyCheck, p.State)
		}
		r, err := t.room(roomID)
		if err != nil {
			return err
		}
		if r.seatOf(id.String()) < 0 {
			return fmt.Errorf("%w: they are joining a running match", ErrNoReadyCheck)
		}
		switch seat := &r.Seats[r.seatOf(id.String())]; {
		case accept && seat.Ready:
		case !r.AwaitsReady():
			return fmt.Errorf("%w: it goes ahead", ErrNoReadyCheck)
		case !accept:
			t.failReadyCheck(&r, Declined, func(s Seat) bool { return s.Player == id })
		default:
			seat.Ready = true
			t.saveRoom(&r, Reserved)
			t.eachSeated(&r, func(_ int, p *Player) {
				if p.ID == id || len(r.Seats) <= maxToldOfReady {
					t.notify(p)
				}
			})
		}
		return nil
	})
}

// failReadyCheck rolls a room back. Those to blame go idle with a cooldown, and the others keep their waiting time.
func (t *tx) failReadyCheck(r *Room, why Cause, blamed func(Seat) bool) {
	t.closeRoom(r, RolledBack, why)
	out := map[PlayerID]Cause{}
	for _, seat := range r.Seats {
		if blamed(seat) {
			out[seat.Player] = why
		}
	}
	t.coolDown(r, out)
	t.requeue(r, OthersNotReady, out)
}

// dodged reports whether a room's no-shows had accepted it, and kept somebody waiting who came.
// If nobody came, the fault may be the node's.
func (r *Room) dodged() bool {
	came := func(s Seat) bool { return !s.IsBot() && !slices.Contains(r.Result.Absent, s.ID()) }
	return r.Setup.ReadyCheck.Timeout > 0 && slices.ContainsFunc(r.Seats, came)
}

// coolDown starts the next cooldown of each player in out. The caller moves them.
func (t *tx) coolDown(r *Room, out map[PlayerID]Cause) {
	rules := r.Setup.ReadyCheck
	t.eachSeated(r, func(_ int, p *Player) {
		if out[p.ID] == "" {
			return
		}
		cooldown := Cooldown{Declines: 1}
		if p.Cooldown != nil && t.now.Sub(p.Cooldown.Until) < rules.Forgive {
			cooldown.Declines += p.Cooldown.Declines
		}
		cooldown.Until = t.now.Add(rules.CooldownAfter(cooldown.Declines))
		t.exec(`UPDATE players SET cooldown = $2 WHERE id = $1`, int64(p.ID), t.encode(cooldown))
		p.Cooldown = &cooldown
		t.written.players[p.ID] = *p
	})
}
