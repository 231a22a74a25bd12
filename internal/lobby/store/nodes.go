package store

import (
	"context"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// MaxNodes bounds the nodes that a store knows, lost ones included.
const MaxNodes = 4096

// Node is a battle node, as its last heartbeat described it.
type Node struct {
	ID string
	// URL is empty once another node has been heard from that address.
	URL      string
	Instance string
	Starts   int64
	// Lost is a node without a lease: it was silent for too long, or has stopped.
	Lost  bool
	Phase protocol.Phase
}

const selectNodes = `SELECT id, url, instance, starts, lost, phase FROM nodes `

func scanNode(row Scanner, n *Node) error {
	return row.Scan(&n.ID, &n.URL, &n.Instance, &n.Starts, &n.Lost, (*string)(&n.Phase))
}

// Heartbeat renews a node's lease, frees the players who left its rooms, and
// says which of its allocations are active and which do not count.
func (s *Store) Heartbeat(ctx context.Context, id string, beat protocol.Heartbeat) (lease protocol.Lease, err error) {
	err = s.write(ctx, func(t *tx) error {
		n := Node{ID: id, URL: beat.URL, Instance: beat.Instance, Starts: beat.Starts, Phase: beat.Phase}
		if err := t.renew(&n); err != nil {
			return err
		}
		lease = t.reconcile(id, beat)
		lease.Drain = n.Phase != protocol.Serving
		return nil
	})
	if err != nil {
		return protocol.Lease{}, err
	}
	return lease, nil
}

func (t *tx) renew(n *Node) error {
	known, found := one(t, scanNode, selectNodes+`WHERE id = $1`, n.ID)
	switch {
	case !found:
		if count, _ := one(t, scanValue[int], `SELECT count(*) FROM nodes`); count >= MaxNodes {
			return fmt.Errorf("%w: the lobby knows its limit of %d", ErrTooManyNodes, MaxNodes)
		}
	case known.Instance == n.Instance && n.Starts < known.Starts:
		return fmt.Errorf("%w: this is start %d of its data folder, and start %d has been heard", ErrNodeIDTaken, n.Starts, known.Starts)
	case known.Instance != n.Instance && !known.Lost:
		return fmt.Errorf("%w: a node with another data folder holds its lease", ErrNodeIDTaken)
	case known.Starts == n.Starts && known.URL != n.URL && known.URL != "" && !known.Lost:
		return fmt.Errorf("%w: a node at another address holds its lease, with a copy of the same data folder", ErrNodeIDTaken)
	}
	n.follow(known)
	if known.URL != n.URL {
		t.displace(n.URL)
	}
	t.exec(`INSERT INTO nodes (id, url, instance, starts, lost, silence, heard_at, phase) VALUES ($1, $2, $3, $4, $6, NULL, $5, $7)
		ON CONFLICT (id) DO UPDATE SET url = $2, instance = $3, starts = $4, lost = $6, silence = NULL, heard_at = $5, phase = $7`,
		n.ID, n.URL, n.Instance, n.Starts, micros(t.now), n.Lost, string(n.Phase))
	t.changes.Nodes, t.changes.nodesMoved = append(t.changes.Nodes, *n), *n != known
	return nil
}

// displace takes an address from whoever had it, as when a container comes back
// under a new name. Otherwise the newcomer would be sent the old node's rooms and then told to drop them.
func (t *tx) displace(url string) {
	for _, old := range all(t, scanNode, selectNodes+`WHERE url = $1 ORDER BY id`, url) {
		old.URL = ""
		t.exec(`UPDATE nodes SET url = '' WHERE id = $1`, old.ID)
		t.changes.Nodes = append(t.changes.Nodes, old)
	}
}

// reconcile compares what a node holds with the attempts that count.
func (t *tx) reconcile(node string, beat protocol.Heartbeat) protocol.Lease {
	type hosted struct {
		allocation, room    string
		active, backfilling bool
	}
	rooms := all(t, func(row Scanner, h *hosted) error { return row.Scan(&h.allocation, &h.room, &h.active, &h.backfilling) },
		`SELECT allocation_id, id, state = 'active', backfill IS NOT NULL FROM rooms WHERE node_id = $1 AND node_id <> '' ORDER BY id`, node)
	counting := make(map[string]hosted, len(rooms))
	for _, h := range rooms {
		counting[h.allocation] = h
	}
	for _, leaver := range beat.Left {
		if h, counts := counting[leaver.AllocationID]; counts {
			t.release(h.room, leaver.PlayerID)
		}
	}

	lease := protocol.Lease{Active: []string{}, Drop: []string{}}
	for _, joiner := range beat.Joiners {
		if h := counting[joiner.AllocationID]; h.active {
			t.hearOf(h.room, joiner, &lease)
		}
	}
	vacant := map[string][]int{}
	for _, v := range beat.Vacancies {
		vacant[v.AllocationID] = append(vacant[v.AllocationID], v.Seat)
	}
	listed := make(map[string]bool, len(beat.Allocations))
	for _, id := range beat.Allocations {
		if _, counts := counting[id]; !counts && !listed[id] {
			lease.Drop = append(lease.Drop, id)
		}
		listed[id] = true
	}
	for _, h := range rooms {
		if h.active && (h.backfilling || vacant[h.allocation] != nil) {
			t.hearVacancies(h.room, vacant[h.allocation])
		}
		switch {
		case h.active && listed[h.allocation]:
			lease.Active = append(lease.Active, h.allocation)
		case h.active:
			r, _ := t.room(h.room)
			t.changes.Missing = append(t.changes.Missing, r)
		}
	}
	return lease
}

// Sweep adds elapsed to every node's silence, and gives up each room of each
// node that has been silent for a lease. Silence is counted here rather than
// read off a clock, so it grows only while a lobby and its store are up.
//
// It publishes every node and every room that allocation or backfill has work for, which is
// all that a lobby needs to resume. It also deletes what is past its retention.
func (s *Store) Sweep(ctx context.Context, elapsed, lease time.Duration) error {
	// It renews this lobby's lease, which a backlog must not cost.
	return s.submit(ctx, &write{own: true, urgent: true, op: func(t *tx) error {
		t.sweptAt, t.changes.Swept = t.now, true
		elapsed, lease := t.attend(elapsed, lease)
		// With no node, nothing else writes, and a full disk would go unnoticed.
		t.exec(`INSERT INTO sweeps (id, at, listened) VALUES (1, $1, $2) ON CONFLICT (id) DO UPDATE SET at = $1, listened = sweeps.listened + $2`,
			micros(t.sweptAt), elapsed.Microseconds())
		t.voidOverdue()
		// NULL is a node heard since the last sweep, perhaps an instant ago, so none of elapsed counts.
		t.exec(`UPDATE nodes SET silence = coalesce(silence + $1, 0), lost = lost OR coalesce(silence + $1, 0) >= $2`,
			elapsed.Microseconds(), lease.Microseconds())
		t.changes.Nodes = all(t, scanNode, selectNodes+`ORDER BY id`)
		for _, n := range t.changes.Nodes {
			if n.Lost {
				t.giveUp(n.ID)
			}
		}
		for _, r := range all(t, scanRoom, selectRooms+`WHERE state IN ('reserved', 'cancelling') ORDER BY id`) {
			t.publishRoom(r)
		}
		for _, r := range all(t, scanRoom, selectRooms+`WHERE backfill IS NOT NULL ORDER BY id`) {
			t.publishRoom(r)
		}
		t.prune(lease)
		t.expirePrivateRooms()
		return nil
	}})
}

func (t *tx) giveUp(node string) {
	rooms := all(t, scanRoom, selectRooms+`WHERE node_id = $1 AND node_id <> '' ORDER BY id`, node)
	for i := range rooms {
		t.askSeats(&rooms[i])
	}
	for _, r := range rooms {
		switch r.State {
		case Reserved:
			t.abandonAttempt(&r, string(NodeLost))
		case Cancelling:
			t.rollBack(&r)
		default:
			t.interrupt(&r, NodeLost)
		}
	}
}
