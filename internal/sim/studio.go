package sim

import (
	"errors"
	"maps"
	"slices"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
	"github.com/skirmish/skirmish/internal/protocol"
)

const erasing fault = "operator erases a player"

// backend is a studio's consumer of the feed of results.
type backend struct {
	cursor string
	rooms  []string
}

// take ignores a page that does not follow the cursor, as the answer to a request that was sent twice.
func (b *backend) take(after string, page store.Page[store.Outcome]) {
	if after == b.cursor {
		b.cursor = page.Next
		for _, result := range page.Items {
			b.rooms = append(b.rooms, result.RoomID)
		}
	}
}

// serveStudio reads a little of the feed, and may erase a player wherever they are.
func (o *operator) serveStudio() {
	w, after := o.world, o.backend.cursor
	request(&o.process, "results", func(l *lobby.Lobby) (store.Page[store.Outcome], error) {
		return l.Store().Results(ctx, store.Paging{After: after, Limit: 2})
	}, func(page store.Page[store.Outcome], err error) {
		if err == nil {
			o.backend.take(after, page)
		}
	})
	if w.strikes(erasing, 1) {
		o.erase(pick(w, w.players).id)
	}
}

func (o *operator) erase(id store.PlayerID) {
	o.ask("erase", func(l *lobby.Lobby) error {
		return o.world.judge.erasing(id, func() error { return l.Store().Erase(ctx, id) })
	})
}

// logInAgain is what an SDK does when its token's player is gone.
func (p *player) logInAgain() {
	request(&p.process, "login", func(l *lobby.Lobby) (store.PlayerID, error) {
		return l.Store().Login(ctx, []byte(p.name))
	}, func(id store.PlayerID, err error) {
		if _, exists := p.world.judge.players[id]; err == nil && exists && id != p.id {
			p.id, p.status.State, p.status.Revision, p.world.judge.names[id] = id, "", 0, p.name
			p.world.reach("erased player returns")
		}
	})
}

// erasing watches one request. It is refused exactly while a live room seats the player, and otherwise leaves no trace of them.
func (j *judge) erasing(id store.PlayerID, serve func() error) error {
	w, seated := j.world, false
	for _, r := range j.rooms {
		seated = seated || r.State.Live() && slices.ContainsFunc(r.Seats, func(s store.Seat) bool { return s.Player == id })
		seated = seated || r.Backfill.Pending != nil && r.Backfill.Pending.Joiner.Player == id
	}
	before, existed := j.players[id]
	err := serve()
	if _, readErr := j.store.Player(ctx, id); existed && errors.Is(readErr, store.ErrUnknownPlayer) {
		w.note("store", "%s is erased while %s", j.names[id], before.State)
		w.reach("erased while " + string(before.State))
		delete(j.players, id)
		maps.DeleteFunc(j.ratings, func(key ratingKey, _ protocol.Rating) bool { return key.player == id })
		if traces, err := sqlite.Traces(j.db, id.String()); seated || len(traces) > 0 || err != nil {
			w.fail("%s was erased with a live seat (%v), or is still in %q (%v)", j.names[id], seated, traces, err)
		}
	} else if seated && errors.Is(err, store.ErrInRoom) {
		w.reach("erasure refused in a room")
	} else if existed && !errors.Is(err, store.ErrUnavailable) {
		w.fail("erasing %s got %v, and they are still there", j.names[id], err)
	}
	j.check()
	return err
}

// checkFeed lets the backend catch up. It must have seen each room that was played once, in the order of their ends.
func (j *judge) checkFeed(b *backend) {
	page, err := j.store.Results(ctx, store.Paging{After: b.cursor, Limit: len(j.rooms) + 1})
	b.take(b.cursor, page)
	var step int
	for i, room := range b.rooms {
		if ended, played := j.endedAt[room]; !played || ended < step || slices.Contains(b.rooms[:i], room) {
			j.world.fail("the feed has room %s twice, out of order or though it was not played", short(room))
		}
		step = j.endedAt[room]
	}
	if err != nil || len(b.rooms) != len(j.endedAt) {
		j.world.fail("the feed gave %d of %d results (%v)", len(b.rooms), len(j.endedAt), err)
	}
}
