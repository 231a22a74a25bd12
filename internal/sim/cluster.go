package sim

import (
	"context"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

const (
	lostNotification fault = "lost notification"
	lobbyCutOff      fault = "lobby cut off from the database"
	lobbyStop        fault = "lobby stops in good order"
	databaseJump     fault = "database's clock jumps"
	storeRetry       fault = "transaction must run again"
)

// clusterReach is what the seeds with several lobbies must have exercised.
var clusterReach = []string{
	"lobby lost", "room driven by another lobby", "pass of a lobby without the lease", "step of a lobby that does not drive",
	"ticket expired among several lobbies",
}

// uplink is one lobby's connection to a database that it shares. SQLite stands in for that database.
type uplink struct {
	*disk
	lobby     *lobbyProcess
	cutUntil  time.Duration
	notifying bool
}

func (u *uplink) reachable() error {
	if u.world.now < u.cutUntil {
		u.failures++
		return errInjected
	}
	return nil
}

func (u *uplink) Begin() error {
	u.notifying = false
	if err := u.reachable(); err != nil {
		return err
	}
	return u.disk.Begin()
}

func (u *uplink) Query(query string, args []any, row func(store.Scanner) error) error {
	if err := u.reachable(); err != nil {
		return err
	}
	return u.disk.Query(query, args, row)
}

func (u *uplink) Commit() error {
	w := u.world
	if w.strikes(storeRetry, 1) {
		return fmt.Errorf("%w: %w", store.ErrRetry, errInjected)
	}
	err := u.disk.Commit()
	for _, other := range w.lobbies {
		if err == nil && u.notifying && other != u.lobby && !other.deaf && !w.strikes(lostNotification, 1) {
			other.after(w.between(0, 5*time.Millisecond), func() {
				other.Notified()
				other.wake()
			})
		}
	}
	return err
}

func (u *uplink) Now() (time.Time, error)      { return epoch.Add(u.world.now + u.skew), nil }
func (u *uplink) Notify()                      { u.notifying = true }
func (*uplink) Listen(context.Context, func()) {} // Commit tells the others

func (l *lobbyProcess) database() store.Database {
	w := l.world
	if !w.shared {
		return store.Database{Writer: w.disk, Readers: []store.Conn{w.disk}, SoleWriter: !w.plant.tampers}
	}
	l.uplink = &uplink{disk: w.disk, lobby: l}
	return store.Database{Writer: l.uplink, Readers: []store.Conn{l.uplink, l.uplink}, Shared: l.uplink}
}

// leaseName tells this life of the lobby from its last, whose lease may still be stored.
func (l *lobbyProcess) leaseName() string { return fmt.Sprint(l.name, "/", l.life) }

// lobbyOf is where a process sends its next request. It passes over a lobby that refuses the connection.
func (w *world) lobbyOf(p *process) *lobbyProcess {
	if w.shared && w.odds != nil && w.random.IntN(4) == 0 { // as behind a load balancer
		p.lobby = w.random.IntN(len(w.lobbies))
	}
	for range len(w.lobbies) - 1 {
		if !w.lobbies[p.lobby].alive {
			p.tryNextLobby()
		}
	}
	return w.lobbies[p.lobby]
}

func (p *process) tryNextLobby() { p.lobby = (p.lobby + 1) % len(p.world.lobbies) }

func (w *world) anyLobby() *lobbyProcess {
	if !w.shared {
		return w.lobby
	}
	return pick(w, w.lobbies)
}

// strikeCluster has the faults that only several lobbies can have.
func (w *world) strikeCluster() {
	l := w.anyLobby()
	if w.strikes(lobbyCutOff, 1) {
		l.uplink.cutUntil = w.now + w.outage()
		w.network.quietAt = max(w.network.quietAt, l.uplink.cutUntil)
		l.note("cannot reach the database for %v", (l.uplink.cutUntil - w.now).Round(time.Millisecond))
	}
	if l.running() && w.strikes(lobbyStop, 1) {
		l.note("gives up its leases: %v", l.Store().Leave(ctx))
		w.crashLobby(l)
	}
	if w.strikes(databaseJump, 1) {
		by := pick(w, []time.Duration{-time.Hour, -3 * time.Second, 3 * time.Second, time.Hour})
		w.disk.skew += by
		w.service.hiccups++
		w.note("store", "finds its clock moved by %v", by)
	}
}

// provokeLobby pauses a lobby between a decision and its effect, for long enough to lose its work.
func (w *world) provokeLobby(l *lobbyProcess) {
	if w.shared && w.strikes(lobbyPause, 0.3) {
		l.pause(w.between(store.LobbyLease, 4*time.Second))
	}
}
