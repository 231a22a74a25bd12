package checkpoint

import (
	"fmt"
	"slices"
	"sync"

	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Ledger is one attempt's end of a chain: it adds each save, and holds on to what the lobby
// has yet to acknowledge. It is safe for concurrent use.
type Ledger struct {
	key   *Key
	epoch uint32

	mu      sync.Mutex
	length  int // of the chain, in pieces
	size    int // and in bytes
	link    link
	ends    map[uint32]int // the length at the end of each epoch that the chain has
	pending [][]byte       // the last pieces
	state   []byte         // nil once the lobby has it
	floor   int            // how many the lobby is known to share, whatever it says
	through uint64         // the serial up to which it has all

	unsure   bool // whether the lobby must first be asked what it has
	heard    protocol.CheckpointAck
	handover bool
	forgone  bool // the match is no longer saved
	closed   bool // the lobby wants no more
}

// NewLedger begins an epoch. If the room was rebuilt from a journal, what the lobby has is unknown.
func (k *Key) NewLedger(epoch uint32, rebuilt bool) *Ledger {
	return &Ledger{key: k, epoch: epoch, ends: map[uint32]int{}, unsure: rebuilt}
}

// Epoch is the timeline that the ledger adds to.
func (l *Ledger) Epoch() uint32 { return l.epoch }

// Fetched says that the lobby has this chain.
func (l *Ledger) Fetched(base Chain) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, l.floor = base.Reach()
	l.unsure, l.heard = false, protocol.CheckpointAck{}
}

// LobbyIsPast reports whether the lobby has said that it is further than a chain.
func (l *Ledger) LobbyIsPast(chain Chain) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return serial(l.heard.Epoch, l.heard.Pieces) > serial(chain.Reach())
}

// Adopt goes on from a restored chain. It comes before the first Add.
func (l *Ledger) Adopt(chain Chain) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, piece := range chain.Pieces {
		l.append(piece)
	}
	if !l.unsure {
		l.release()
	}
}

func (l *Ledger) append(piece []byte) {
	l.length, l.size, l.link = l.length+1, l.size+len(piece), linkOf(piece)
	l.ends[headerOf(piece).epoch] = l.length
	if !l.closed {
		l.pending = append(l.pending, piece)
	}
}

// Add seals a save, and returns its one piece and its state. Only one goroutine may call it.
func (l *Ledger) Add(log, state []byte) (Chain, error) {
	if size, limit := max(len(log), len(state)), wire.MaxPiece-Overhead; size > limit {
		return Chain{}, fmt.Errorf("one save has %d bytes, and the limit is %d", size, limit)
	}
	if l.size+Overhead+len(log) > protocol.MaxRoomLog || l.length == protocol.MaxRoomPieces {
		return Chain{}, fmt.Errorf("the match's record has reached the limit of %d MiB or %d saves", protocol.MaxRoomLog>>20, protocol.MaxRoomPieces)
	}
	piece := l.key.seal(header{pieceKind, l.epoch, l.length}, l.link, log)
	state = l.key.seal(header{stateKind, l.epoch, l.length + 1}, linkOf(piece), state)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.append(piece); !l.closed {
		l.state = state
	}
	return Chain{[][]byte{piece}, state}, nil
}

// HandOver says that nothing more will be added, and that the match should go on elsewhere.
func (l *Ledger) HandOver() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handover = true
}

// Forgo says that nothing more will be added, though the match goes on.
func (l *Ledger) Forgo() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forgone, l.pending, l.state = true, nil, nil
}

// Wanted reports whether the lobby may yet resume the match from what it is sent.
func (l *Ledger) Wanted() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.closed && !l.forgone
}

// Update returns what the lobby should be sent, without its ids, if there is anything.
// It fits a request of its own. A backlog that does not is sent in parts, with the state in the last.
func (l *Ledger) Update() (update protocol.CheckpointUpdate, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return update, false
	case l.forgone:
		return protocol.CheckpointUpdate{Forgo: true}, true
	case l.unsure: // an empty update changes nothing, and is answered
		return update, true
	case l.state == nil && (!l.handover || l.length == 0):
		update.From, update.Epoch, update.Handover = l.heard.Pieces, l.heard.Epoch, true
		return update, l.handover
	}
	update.From, update.Epoch = l.length-len(l.pending), l.epoch
	count, space := 0, protocol.MaxCheckpointBytes-len(l.state)
	for ; count < min(len(l.pending), protocol.MaxCheckpointPieces) && len(l.pending[count]) <= space; count++ {
		space -= len(l.pending[count])
	}
	if update.Pieces = slices.Clone(l.pending[:count]); count == len(l.pending) {
		update.State, update.Handover = l.state, l.handover
	}
	return update, true
}

// Acked takes the lobby's answer to the last Update, and reports whether the next should follow at once.
func (l *Ledger) Acked(update protocol.CheckpointUpdate, ack protocol.CheckpointAck) (more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case ack.State == protocol.CheckpointEarly:
		return false
	case ack.State != protocol.CheckpointKept || update.Forgo:
		l.closed, l.pending, l.state = true, nil, nil
		return false
	case l.forgone:
		return true
	}
	asked, waiting := l.unsure, len(l.pending)
	l.unsure, l.heard = false, ack
	l.release()
	if ack.Epoch == l.epoch && len(update.State) > 0 && ack.Pieces == update.From+len(update.Pieces) {
		if l.through = serial(l.epoch, ack.Pieces); ack.Pieces == l.length {
			l.state = nil
		}
		return false
	}
	return asked || l.forgone || len(l.pending) < waiting
}

// release lets go of the pieces that the lobby shares. An epoch that the chain lacks may have forked anywhere.
func (l *Ledger) release() {
	shared := min(l.length, max(l.floor, min(l.heard.Pieces, l.ends[l.heard.Epoch])))
	if l.closed {
		return
	}
	if first := l.length - len(l.pending); shared >= first {
		l.pending = slices.Clone(l.pending[shared-first:])
	} else { // it has lost what it once acknowledged, as after going back to a backup
		l.forgone, l.pending, l.state = true, nil, nil
	}
}

// Through returns the serial up to which the lobby has everything, so that players may forget it.
func (l *Ledger) Through() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.through
}

// Unfenced reports whether the lobby has nothing yet of an epoch that resumes the match.
// Until it has, what players hold of earlier ones could still be restored.
func (l *Ledger) Unfenced() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.epoch > 0 && l.through == 0 && !l.closed
}

// Lag counts this epoch's saves that the lobby wants and lacks.
func (l *Ledger) Lag() (saves int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first, _ := slices.BinarySearchFunc(l.pending, l.epoch, func(piece []byte, epoch uint32) int {
		return int(int64(headerOf(piece).epoch) - int64(epoch))
	})
	return len(l.pending) - first
}

// Luggage returns what the lobby lacks, for players to carry: pieces in order and then the state.
// It is empty once that is more than they keep, since their last state must stay one that they can reach.
func (l *Ledger) Luggage() (luggage []wire.Carry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	const counted = 4 // for each piece, beside its bytes
	space := wire.MaxCarried - wire.MaxRoomMessage
	for _, piece := range l.pending {
		if space -= counted + len(piece); space < 0 {
			return nil
		}
		h := headerOf(piece)
		luggage = append(luggage, wire.Carry{Serial: serial(h.epoch, h.index+1), Data: piece})
	}
	if l.state == nil {
		return nil
	}
	return append(luggage, wire.Carry{Serial: serial(l.epoch, l.length), State: true, Data: l.state})
}
