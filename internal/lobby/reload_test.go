package lobby

import (
	"errors"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (r *running) expect(id store.PlayerID, want protocol.State) protocol.Status {
	r.t.Helper()
	time.Sleep(3 * time.Second)
	status, err := r.Status(r.t.Context(), id)
	if err != nil || status.State != want {
		r.t.Fatalf("got %+v, %v; want %s", status, err, want)
	}
	return status
}

func TestWaitingTicketsFollowChangedSettings(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		r.addNode()
		a, b := r.login(), r.login()
		r.check(r.SetRating(t.Context(), a, "q", 2500, ""))
		queued, _ := r.Enqueue(t.Context(), a, ticket)
		r.check(r.Enqueue(t.Context(), b, ticket))

		q := config.DefaultQueue("q", "relay")
		q.Window.Initial, q.Window.Max = 500, 500
		r.SetQueues([]config.Queue{q})
		if got := r.expect(a, protocol.Queued); !got.QueuedAt.Equal(queued.QueuedAt) || *got.Window != 500 {
			t.Errorf("got %+v", got)
		}
		q.Window.Initial, q.Window.Max = 1000, 1000
		r.SetQueues([]config.Queue{q})
		r.expect(a, protocol.Matched)
	})
}

func TestATicketEndsOnceItsHeroIsTakenOut(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		kept, ended := r.login(), r.login()
		r.check(r.Enqueue(t.Context(), kept, ticket))
		r.check(r.Enqueue(t.Context(), ended, protocol.Ticket{Queue: "q", HeroID: ticket.HeroID + 1, LogicVersion: 1}))

		q := config.DefaultQueue("q", "relay")
		q.Heroes = []int{ticket.HeroID}
		r.SetQueues([]config.Queue{q})
		r.addNode()
		if got := r.expect(ended, protocol.Idle); got.Cause != string(store.RulesChanged) {
			t.Errorf("the cause is %q", got.Cause)
		}
		r.expect(kept, protocol.Queued)
	})
}

func TestARemovedQueueFreesItsPlayersAndFinishesItsRooms(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		r.addNode()
		playing, waiting := r.playAll(2)[0], r.login()
		r.check(r.Enqueue(t.Context(), waiting, ticket))

		r.SetQueues([]config.Queue{config.DefaultQueue("new", "relay")})
		if got := r.expect(waiting, protocol.Idle); got.Cause != string(store.QueueRemoved) {
			t.Errorf("the cause is %q", got.Cause)
		}
		if _, err := r.Enqueue(t.Context(), waiting, ticket); !errors.Is(err, ErrUnknownQueue) {
			t.Errorf("the removed queue gave %v", err)
		}
		room, _ := r.Store().Room(t.Context(), playing.ID)
		r.check(nil, r.Report(t.Context(), room.ID, protocol.Result{AllocationID: room.Attempt().ID, Outcome: protocol.Finished, Ranks: []int{1, 2}}))

		for _, id := range []store.PlayerID{waiting, r.login()} {
			r.check(r.Enqueue(t.Context(), id, protocol.Ticket{Queue: "new", HeroID: 1, LogicVersion: 1}))
		}
		r.expect(waiting, protocol.Matched)
		if matched := len(r.Trends().Recent("new")); matched != 2 {
			t.Errorf("the new queue's charts have %d players", matched)
		}
	})
}

func TestAnotherRatingSystemReratesWaitingTickets(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		id := r.login()
		r.check(r.Enqueue(t.Context(), id, ticket))
		q := config.DefaultQueue("q", "relay")
		q.UseRating(config.OpenSkill)
		r.SetQueues([]config.Queue{q})
		r.expect(id, protocol.Queued)
		if got := r.Waiting()["q"][0].Rating; got != q.Rating.Initial || got == 1500 {
			t.Errorf("the ticket is rated %v", got)
		}
	})
}
