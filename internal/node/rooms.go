package node

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/node/statesync"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
)

// newMatch picks the rules for a kind of game.
func newMatch(spec gamedef.Spec, create protocol.Create, log *slog.Logger) room.Match {
	if spec.Kind == gamedef.StateSync {
		return statesync.New(spec, create, func(err error) { log.Warn("the game has a value that cannot be synced", "error", err) })
	}
	return lockstep.New(spec, create)
}

const noLongerCounts = "the lobby no longer counts the room"

// hosted is one allocation's room, and that room's room.Host.
type hosted struct {
	node       *Node
	allocation string
	create     protocol.Create
	seated     []protocol.Seat // who has each seat now
	players    []string        // their ids
	log        *slog.Logger
	room       *room.Room
	*keeping   // nil unless the match is saved
}

// open starts a room that admission has accepted. The caller holds mu.
func (n *Node) open(allocation string, create protocol.Create, k *keeping) {
	h := &hosted{
		node: n, allocation: allocation, create: create, seated: admission.Holders(create), keeping: k,
		log: n.log.With("room", create.RoomID, "allocation", allocation),
	}
	h.room = room.New(h.configure())
	n.rooms[allocation] = h
	n.doors[create.RoomID] = append(n.doors[create.RoomID], h)
	if k != nil && k.inherited == nil {
		h.enrol()
	}
	running, closed := context.WithCancel(context.Background())
	if create.Resume != nil {
		inherited := k.inherited
		n.hosting.Go(func() { h.supply(running, inherited) })
	}
	n.hosting.Go(func() {
		defer closed()
		h.log.Debug("room opened", "game", create.Game, "players", h.players)
		h.room.Run()
		n.forget(h)
	})
}

func (h *hosted) configure() room.Config {
	n, create := h.node, h.create
	spec := n.games[create.Game]
	config := room.Config{
		Words:      n.words,
		Interval:   time.Second / time.Duration(spec.FrameRate),
		Spectators: create.Spectators.Limit,
		Delay:      time.Duration(create.Spectators.DelayMS) * time.Millisecond,
		NewMatch:   func() room.Match { return n.newMatch(spec, create, h.log) },
		Host:       h,
		Logger:     h.log,
		Resumed:    create.Resume != nil,
	}
	for i, seat := range h.seated {
		if seat.Bot {
			config.Bots = append(config.Bots, i)
		} else if config.Resumed && seat.Key != "" {
			config.Awaited = append(config.Awaited, i)
		}
		config.Teams, h.players = append(config.Teams, create.Seats[i].Team), append(h.players, seat.PlayerID)
	}
	if config.Players = h.players; create.Backfill {
		config.Recruiter = h
	}
	if h.keeping != nil {
		config.Ledger, config.Keeper = h.ledger, h
	}
	if spec.Kind == gamedef.Verified {
		config.Turns = n.reruns
	}
	return config
}

func (n *Node) forget(h *hosted) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.rooms[h.allocation] == h {
		delete(n.rooms, h.allocation)
	}
	id := h.create.RoomID
	if n.doors[id] = slices.DeleteFunc(n.doors[id], func(other *hosted) bool { return other == h }); len(n.doors[id]) == 0 {
		delete(n.doors, id)
	}
}

// keyFor returns the key that opens the room to someone, or "". The caller holds mu.
func (h *hosted) keyFor(who wire.Identity) string {
	seat, err := strconv.Atoi(who.Name)
	switch seats, watching := h.seated, h.create.Spectators; {
	case who.Role == wire.Player && err == nil && seat >= 0 && seat < len(seats):
		if joiner, awaited := h.node.admission.Awaited(h.allocation, seat); awaited {
			return joiner.Key
		}
		return seats[seat].Key
	case who.Role == wire.Spectator && who.Name != "" && watching.Secret != "":
		return watching.Key(who.Name)
	}
	return ""
}

// find returns the attempt at a room whose key for someone has their tag, and that key.
func (n *Node) find(who wire.Identity) (*hosted, string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, h := range n.doors[who.Room] {
		if key := h.keyFor(who); key != "" && httpd.SameSecret(wire.KeyTag(key), who.Tag) {
			return h, key
		}
	}
	return nil, ""
}

// admit returns the room that the key opens, or nil.
func (n *Node) admit(join wire.Join) *room.Room {
	if h, key := n.find(join.Identity()); h != nil && httpd.SameSecret(join.Key, key) {
		return h.room
	}
	return nil
}

// keyOf returns the key that a UDP client must prove it holds, or "".
func (n *Node) keyOf(who wire.Identity) string {
	_, key := n.find(who)
	return key
}

// closeRooms voids what still runs and waits for every room to end.
func (n *Node) closeRooms() {
	n.mu.Lock()
	n.endRooms(n.admission.Shutdown(n.now())...)
	n.mu.Unlock()
	n.stopRooms()
}

func (n *Node) stopRooms() {
	n.mu.Lock()
	for _, h := range n.rooms {
		h.room.Stop()
	}
	n.mu.Unlock()
	n.hosting.Wait()
}

// endRooms ends rooms whose result admission has decided. The caller holds mu.
func (n *Node) endRooms(reports ...admission.Report) {
	for _, report := range reports {
		h, result := n.rooms[report.Result.AllocationID], report.Result
		end := wire.End{Outcome: wire.Void, Reason: result.Reason}
		if result.Outcome == protocol.NoShow {
			end.Outcome = wire.NoShow
			for _, player := range result.Absent {
				end.Seats = append(end.Seats, slices.Index(h.players, player))
			}
		}
		h.room.Close(end)
		n.delivering.Go(func() {
			n.store(report)
			n.deliver(report)
		})
	}
}

// abandon closes a room that does not count, and so has no result. The caller holds mu.
func (h *hosted) abandon(reason string) {
	if h.node.journal.Remove(h.allocation) {
		nudge(h.node.syncSooner)
	}
	if h.keeping != nil && h.frozen {
		h.room.Move("the match goes on at another node")
		h.node.metrics.handovers.Inc()
		h.log.Info("room handed over")
		return
	}
	h.room.Close(wire.End{Outcome: wire.Void, Reason: reason})
	h.log.Info("room closed", "reason", reason)
}

func (h *hosted) Connected(seat int) (start bool) {
	n := h.node
	n.metrics.players.Inc()
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.admission.Join(h.allocation, seat)
}

func (h *hosted) Disconnected(seat int) {
	n := h.node
	n.metrics.players.Dec()
	n.mu.Lock()
	defer n.mu.Unlock()
	n.admission.Disconnect(h.allocation, seat)
}

func (h *hosted) Left(seat int) {
	n := h.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if report, ended := n.admission.Leave(n.now(), h.allocation, seat); ended {
		n.endRooms(report)
		return
	}
	h.recordRoll()
	nudge(n.beatSooner)
}

func (h *hosted) Ended(end wire.End, record *replay.Replay) (counts bool) {
	result := protocol.Result{Outcome: protocol.Void, Reason: end.Reason}
	if end.Outcome == wire.Finished {
		result.Outcome, result.Ranks, result.Data = protocol.Finished, end.Ranks, end.Data
		for _, seat := range end.Seats {
			result.Forfeited = append(result.Forfeited, h.players[seat])
		}
	}
	for _, flag := range end.Flags {
		player, offence := h.players[flag.Seat], flag.Offence.Name()
		result.Flags = append(result.Flags, protocol.Flag{PlayerID: player, Offence: offence, Frame: int(flag.Frame)})
		h.node.metrics.flags.WithLabelValues(string(offence)).Inc()
		h.log.Warn("player flagged", "player", player, "offence", offence, "frame", flag.Frame)
	}
	n := h.node
	n.mu.Lock()
	report, counts := n.admission.Finish(n.now(), h.allocation, result)
	n.mu.Unlock()
	if counts {
		n.store(report) // before the players hear of it
		n.delivering.Go(func() {
			if record != nil {
				record.Info = replay.Info{RoomID: report.RoomID, AllocationID: h.allocation, Queue: h.create.Queue, EndedAt: time.Now().UTC()}
				n.sendReplay(record)
			}
			n.deliver(report)
		})
	}
	return counts
}

func (h *hosted) Ticked(took time.Duration, overran bool) {
	h.node.metrics.tickTime.Observe(took.Seconds())
	if overran {
		h.node.metrics.overruns.Inc()
	}
}
