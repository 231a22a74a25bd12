package client

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Player is what the lobby knows of a player.
type Player struct {
	ID string
	// Name is empty until [Client.SetName] or the operator sets it.
	Name string
	// Account is the subject of the studio's JWT, or empty for a device's player.
	Account string
	// Profile is the JSON that the operator keeps about the player, if any.
	Profile json.RawMessage
	// Ratings is keyed by queue. A queue not yet played is missing.
	Ratings map[string]Rating
	// Disputed counts the matches in which the player was flagged.
	Disputed int
}

// Rating is a player's standing in one queue.
type Rating struct {
	Rating float64
	Games  int
	// Deviation is how unsure the rating is. It is zero under Elo.
	Deviation float64
}

// Me returns the player's name, profile and ratings.
func (c *Client) Me(ctx context.Context) (Player, error) {
	return c.player(ctx, request{method: http.MethodGet, path: "/v1/me"})
}

// SetName sets the name that others see from the player's next match on: up to 32 characters
// of any script, or none. It fails with the code "name_not_allowed" or "invalid_request".
func (c *Client) SetName(ctx context.Context, name string) (Player, error) {
	return c.player(ctx, request{method: http.MethodPut, path: "/v1/me/name", body: protocol.Naming{Name: name}})
}

func (c *Client) player(ctx context.Context, r request) (Player, error) {
	var me protocol.Me
	if err := c.call(ctx, r, &me); err != nil {
		return Player{}, err
	}
	player := Player{ID: me.PlayerID, Name: me.Name, Account: me.Account, Profile: me.Profile, Disputed: me.Disputed, Ratings: map[string]Rating{}}
	for queue, r := range me.Ratings {
		player.Ratings[queue] = Rating(r)
	}
	return player, nil
}
