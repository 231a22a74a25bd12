package node

import (
	"encoding/json"
	"errors"
	"math"
	"net/http"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// maxBackfillBytes holds a full seat, even if each byte comes as an escape, with its ids and its stamp.
const maxBackfillBytes = 8 * maxSeatBytes

func parseBackfill(body []byte) (backfill protocol.Backfill, err error) {
	if err := json.Unmarshal(body, &backfill); err != nil {
		return backfill, err
	}
	return backfill, errors.Join(checkID("allocation_id", backfill.AllocationID), checkID("key", backfill.Player.Key), tidyJoiner(&backfill.Player))
}

// tidyJoiner checks all of a joiner but their key.
func tidyJoiner(player *protocol.Seat) error {
	player.Profile, player.Data = asWritten(player.Profile), asWritten(player.Data)
	return errors.Join(
		checkID("player_id", player.PlayerID),
		checkRange("hero_id", player.HeroID, 0, math.MaxInt32),
		gamedef.CheckContent(protocol.Create{Seats: []protocol.Seat{*player}}),
	)
}

func (n *Node) backfill(w http.ResponseWriter, r *http.Request, id string) {
	backfill, ok := readBody(w, r, maxBackfillBytes, parseBackfill)
	if !ok {
		return
	}
	n.mu.Lock()
	admitted := n.admission.Backfill(n.now(), id, backfill)
	if admitted.Open {
		n.rooms[backfill.AllocationID].recordRoll()
	}
	n.mu.Unlock()
	n.answerCreate(w, admitted, "backfill refused", "allocation", backfill.AllocationID, "backfill", id)
}

func (h *hosted) Wants(joiners bool) {
	n := h.node
	n.mu.Lock()
	defer n.mu.Unlock()
	n.admission.Want(n.now(), h.allocation, joiners)
}

func (h *hosted) Claim(join wire.Join) (player protocol.Seat, claimed bool) {
	n := h.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if player, claimed = n.admission.Claim(n.now(), h.allocation, join.Seat, join.Key); claimed {
		h.seated[join.Seat], h.players[join.Seat] = player, player.PlayerID
	}
	return player, claimed
}
