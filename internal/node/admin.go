package node

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

// AdminHandler serves the lobby's calls, GET /v1/capacity and those under
// /v1/allocations/ and /v1/backfills/, to whoever bears the secret.
func (n *Node) AdminHandler() http.Handler {
	mux := newMux()
	mux.HandleFunc("GET /v1/capacity", n.capacity)
	mux.HandleFunc("PUT /v1/allocations/{id}", withID(n.create))
	mux.HandleFunc("PUT /v1/backfills/{id}", withID(n.backfill))
	mux.HandleFunc("POST /v1/allocations/{id}/confirm", withID(n.confirm))
	mux.HandleFunc("DELETE /v1/allocations/{id}", withID(n.cancel))
	return n.peers.Guard(mux)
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
	n.reached.Store(true)
	n.mu.Lock()
	capacity := n.admission.Capacity(n.now())
	n.mu.Unlock()
	answer(w, capacity)
}

// readBody answers a request whose body is too large or invalid.
func readBody[T any](w http.ResponseWriter, r *http.Request, limit int, parse func([]byte) (T, error)) (value T, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(limit)))
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		httpd.Refuse(w, http.StatusRequestEntityTooLarge, protocol.CodeTooLarge, "the body is over the limit of %d bytes", limit)
		return value, false
	}
	if err == nil {
		value, err = parse(body)
	}
	if err != nil {
		invalid(w, err)
	}
	return value, err == nil
}

func (n *Node) create(w http.ResponseWriter, r *http.Request, id string) {
	create, ok := readBody(w, r, maxCreateBytes, parseCreate)
	if !ok {
		return
	}
	n.mu.Lock()
	admitted := n.admission.Create(n.now(), id, create)
	if admitted.Open {
		if create.Resume != nil {
			n.supersede(create.RoomID)
		}
		n.open(id, create, n.newKeeping(create, 0))
	}
	n.mu.Unlock()
	n.answerCreate(w, admitted, "create refused", "room", create.RoomID, "allocation", id)
}

// answerCreate logs a refusal with the message and the attributes.
func (n *Node) answerCreate(w http.ResponseWriter, admitted admission.Admission, message string, attributes ...any) {
	if admitted.Refusal != "" {
		n.metrics.refusals.WithLabelValues(string(admitted.Refusal)).Inc()
		n.log.Info(message, append(attributes, "code", admitted.Refusal)...)
		httpd.Refuse(w, http.StatusConflict, admitted.Refusal, "%s", refusals[admitted.Refusal])
		return
	}
	answer(w, admitted.Entry)
}

var refusals = map[protocol.Code]string{
	protocol.CodeFull:        "the node is at its room limit",
	protocol.CodeDraining:    "the node takes no new rooms",
	protocol.CodeUnsupported: "the node does not host that game at that logic version, has no bot for its empty seats, or cannot resume it",
	protocol.CodeStaleStamp:  "the stamp is from another start of the node, or too old",
	protocol.CodeFenced:      "the node has promised never to create that allocation",
	protocol.CodeNoVacancy:   "no running room wants that player in that seat",
}

func (n *Node) confirm(w http.ResponseWriter, _ *http.Request, id string) {
	n.mu.Lock()
	confirmation := n.admission.Confirm(n.now(), id)
	n.mu.Unlock()
	answer(w, confirmation)
}

func (n *Node) cancel(w http.ResponseWriter, _ *http.Request, id string) {
	n.mu.Lock()
	closed := n.admission.Cancel(n.now(), id)
	if closed {
		n.rooms[id].abandon("the lobby cancelled the room")
	}
	n.mu.Unlock()
	if closed {
		_ = n.syncJournal() // so that no restart brings it back; a failure deletes the journal
	}
	w.WriteHeader(http.StatusNoContent)
}

func answer(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only if the lobby has gone, and it will ask again
}

func invalid(w http.ResponseWriter, err error) {
	httpd.Refuse(w, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest, "%v", err)
}
