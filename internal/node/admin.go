package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// maxCreateBytes is twice a create of the most seats with the longest ids.
	maxCreateBytes = 256 << 10
	// maxID is the longest id or key, as the lobby's side of the protocol has it.
	maxID = 128
)

// AdminHandler serves the lobby's calls, GET /v1/capacity and those under
// /v1/allocations/, to whoever bears the secret.
func (n *Node) AdminHandler() http.Handler {
	mux := newMux()
	mux.HandleFunc("GET /v1/capacity", n.capacity)
	mux.HandleFunc("PUT /v1/allocations/{id}", withID(n.create))
	mux.HandleFunc("POST /v1/allocations/{id}/confirm", withID(n.confirm))
	mux.HandleFunc("DELETE /v1/allocations/{id}", withID(n.cancel))
	return httpd.Guard(n.secret, mux)
}

func newMux() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		httpd.Refuse(w, http.StatusNotFound, protocol.CodeNotFound, "a node has no %s route at that path", r.Method)
	})
	return mux
}

func withID(handle func(http.ResponseWriter, *http.Request, string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id := r.PathValue("id")
		if err := checkID("the allocation id", id); err != nil {
			invalid(w, err)
			return
		}
		handle(w, r, id)
	}
}

func (n *Node) capacity(w http.ResponseWriter, _ *http.Request) {
	n.mu.Lock()
	capacity := n.admission.Capacity(n.now())
	n.mu.Unlock()
	answer(w, capacity)
}

func (n *Node) create(w http.ResponseWriter, r *http.Request, id string) {
	var create protocol.Create
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCreateBytes))
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		httpd.Refuse(w, http.StatusRequestEntityTooLarge, protocol.CodeTooLarge, "the body is over the limit of %d bytes", maxCreateBytes)
		return
	}
	if err == nil {
		err = json.Unmarshal(body, &create)
	}
	if err == nil {
		err = checkCreate(create)
	}
	if err != nil {
		invalid(w, err)
		return
	}

	n.mu.Lock()
	admitted := n.admission.Create(n.now(), id, create)
	if admitted.Open {
		n.open(id, create)
	}
	n.mu.Unlock()

	if admitted.Refusal != "" {
		n.metrics.refusals.WithLabelValues(string(admitted.Refusal)).Inc()
		n.log.Info("create refused", "room", create.RoomID, "allocation", id, "code", admitted.Refusal)
		httpd.Refuse(w, http.StatusConflict, admitted.Refusal, "%s", refusals[admitted.Refusal])
		return
	}
	answer(w, admitted.Entry)
}

var refusals = map[protocol.Code]string{
	protocol.CodeFull:        "the node is at its room limit",
	protocol.CodeDraining:    "the node takes no new rooms",
	protocol.CodeUnsupported: "the node does not host that game at that logic version",
	protocol.CodeStaleStamp:  "the stamp is from another start of the node, or too old",
	protocol.CodeFenced:      "the node has promised never to create that allocation",
}

func (n *Node) confirm(w http.ResponseWriter, _ *http.Request, id string) {
	n.mu.Lock()
	confirmation := n.admission.Confirm(n.now(), id)
	n.mu.Unlock()
	answer(w, confirmation)
}

func (n *Node) cancel(w http.ResponseWriter, _ *http.Request, id string) {
	n.mu.Lock()
	if n.admission.Cancel(n.now(), id) {
		n.rooms[id].abandon("the lobby cancelled the room")
	}
	n.mu.Unlock()
	w.WriteHeader(http.StatusNoContent)
}

func answer(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only if the lobby has gone, and it will ask again
}

func invalid(w http.ResponseWriter, err error) {
	httpd.Refuse(w, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest, "%v", err)
}

func checkID(what, id string) error {
	if id == "" || len(id) > maxID {
		return fmt.Errorf("%s has %d bytes; it must have 1 to %d", what, len(id), maxID)
	}
	return nil
}

func checkRange(what string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; it must be from %d to %d", what, value, least, most)
	}
	return nil
}

func checkCreate(create protocol.Create) error {
	if err := errors.Join(
		checkID("room_id", create.RoomID),
		checkRange("logic_version", create.LogicVersion, 1, math.MaxInt32),
		checkRange("the number of seats", len(create.Seats), 1, protocol.MaxSeats),
		checkRange("spectators.delay_ms", int(min(create.Spectators.DelayMS, math.MaxInt32)), 0, int(gamedef.MaxMatchLength.Milliseconds())),
	); err != nil {
		return err
	}
	var teams []int
	for i, seat := range create.Seats {
		err := errors.Join(
			checkID("player_id", seat.PlayerID),
			checkID("key", seat.Key),
			checkRange("team", seat.Team, 0, len(create.Seats)-1),
			checkRange("hero_id", seat.HeroID, 0, math.MaxInt32),
		)
		if err == nil && slices.ContainsFunc(create.Seats[:i], func(s protocol.Seat) bool { return s.PlayerID == seat.PlayerID }) {
			err = fmt.Errorf("player %q has an earlier seat too", seat.PlayerID)
		}
		if err != nil {
			return fmt.Errorf("seat %d: %w", i, err)
		}
		teams = append(teams, seat.Team)
	}
	for team := range slices.Max(teams) {
		if !slices.Contains(teams, team) {
			return fmt.Errorf("team %d has no seat; teams count from 0 with no gap", team)
		}
	}
	return nil
}
