package checkpoint

import (
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Search finds the furthest point of a match in a base, which is trusted, and in offers, which are
// not. Offers can only add to the base. A later epoch is further than any length of an earlier one,
// since it is the timeline that the players were moved to.
type Search struct {
	key *Key
	// levels holds by length the chains that are known. Timelines fork only at a restore, so each has few.
	levels [][]*step
	floor  int // the length at the base's state
	best   *step
	sealed []byte // the state after best
	state  []byte
}

// step is the last piece of a chain.
type step struct {
	before      *step
	link        link
	sealed, log []byte
}

// Search begins at a base, whose pieces may go past its state.
func (k *Key) Search(base Chain) (*Search, error) {
	s := &Search{key: k, levels: [][]*step{{{}}}}
	for i, piece := range base.Pieces {
		if headerOf(piece).index != i || !s.extend(piece) {
			return nil, fmt.Errorf("piece %d of %d: %w", i+1, len(base.Pieces), ErrDamaged)
		}
	}
	if len(base.State) > 0 && !s.advance(base.State) {
		return nil, fmt.Errorf("the state: %w", ErrDamaged)
	}
	_, s.floor = base.Reach()
	return s, nil
}

// Offer takes pieces in order and then a state, and passes over whatever does not fit.
func (s *Search) Offer(offered [][]byte) {
	for _, sealed := range offered {
		sealed = slices.Clone(sealed) // or one small piece would hold on to all that came with it
		if headerOf(sealed).kind == stateKind {
			s.advance(sealed)
		} else {
			s.extend(sealed)
		}
	}
}

// follows returns the known chain that something was sealed after, or nil.
func (s *Search) follows(sealed []byte, want kind) (before *step, content []byte) {
	if index := headerOf(sealed).index; index >= s.floor && index < len(s.levels) {
		for _, before := range s.levels[index] {
			if content, ok := s.key.open(sealed, want, before.link); ok {
				return before, content
			}
		}
	}
	return nil, nil
}

func (s *Search) extend(piece []byte) (fits bool) {
	before, log := s.follows(piece, pieceKind)
	if before == nil {
		return false
	}
	length, link := headerOf(piece).index+1, linkOf(piece)
	if length == len(s.levels) {
		s.levels = append(s.levels, nil)
	}
	if !slices.ContainsFunc(s.levels[length], func(known *step) bool { return known.link == link }) {
		s.levels[length] = append(s.levels[length], &step{before, link, piece, log})
	}
	return true
}

func (s *Search) advance(sealed []byte) (further bool) {
	if serial(Chain{State: sealed}.Reach()) <= serial(Chain{State: s.sealed}.Reach()) {
		return false
	}
	last, state := s.follows(sealed, stateKind)
	if last != nil {
		s.best, s.sealed, s.state = last, sealed, state
	}
	return last != nil
}

// State returns the furthest state so far, in the clear, or nil if there is none.
func (s *Search) State() []byte { return s.state }

// SavedIn reports whether the attempt that an epoch belongs to saved that state.
func (s *Search) SavedIn(epoch uint32) bool {
	return s.best != nil && headerOf(s.sealed).epoch/protocol.EpochsPerAttempt == epoch/protocol.EpochsPerAttempt
}

// Found is a point to restore. It is empty for a match of which nothing was saved.
type Found struct {
	Chain
	// Logs holds the content of each piece.
	Logs [][]byte
}

// Best returns the furthest point. It fails if pieces show that the match had begun, and no state came.
func (s *Search) Best() (found Found, err error) {
	if s.best == nil && len(s.levels) > 1 {
		return found, fmt.Errorf("the state is missing: %w", ErrDamaged)
	}
	for at := s.best; at != nil && at.before != nil; at = at.before {
		found.Pieces, found.Logs = append(found.Pieces, at.sealed), append(found.Logs, at.log)
	}
	slices.Reverse(found.Pieces)
	slices.Reverse(found.Logs)
	found.State = s.sealed
	return found, nil
}
