package gametest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
)

// ErrNoVacancy is why [StateMatch.Backfill] seats nobody.
var ErrNoVacancy = errors.New("the room wants no player in that seat")

// Backfill gives a seat that was forfeited to a new player, who takes the leaver's place in Players.
// The seat keeps its team and role. It fails with [ErrNoVacancy] where a node would refuse.
func (m *StateMatch[G]) Backfill(seat int, player game.Seat) (*StatePlayer, error) {
	r := m.room
	switch {
	case seat < 0 || seat >= len(r.create.Seats) || !r.node.Forfeited(seat):
		return nil, fmt.Errorf("%w: nobody has left seat %d", ErrNoVacancy, seat)
	case !r.node.WantsJoiners():
		return nil, fmt.Errorf("%w: the match has ended, or the game has turned backfill off", ErrNoVacancy)
	}
	if r.joiners++; player.PlayerID == "" {
		player.PlayerID = fmt.Sprint("joiner", r.joiners)
	}
	player.Team, player.Role = r.create.Seats[seat].Team, r.create.Seats[seat].Role
	joiner := seatOf(player)
	if err := gamedef.CheckContent(protocol.Create{Seats: []protocol.Seat{joiner}}); err != nil {
		return nil, err
	}
	leaver := m.Players[seat]
	leaver.Disconnect()
	leaver.replaced = true
	r.clients = slices.DeleteFunc(r.clients, func(p *StatePlayer) bool { return p == leaver })
	r.node.Replace(seat, joiner)
	m.Players[seat] = r.join(seat)
	return m.Players[seat], nil
}

// refused fails a connection of a player whose seat is another's now.
func (p *StatePlayer) refused() bool {
	if p.replaced {
		p.check(errors.New("the player cannot return: their seat has a new one"))
	}
	return p.replaced
}
