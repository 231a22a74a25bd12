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
	player := &backfill.Player
	player.Profile, player.Data = asWritten(player.Profile), asWritten(player.Data)
	return backfill, errors.Join(
		checkID("allocation_id", backfill.AllocationID),
		checkID("player_id", player.PlayerID),
		checkID("key", player.Key),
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
		h.create.Seats[join.Seat], h.players[join.Seat] = player, player.PlayerID
	}
	return player, claimed
}
