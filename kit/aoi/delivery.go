package aoi

import "fmt"

const (
	// maxDepth is how often the events of a listener's own calls may cause further
	// calls. It stops two entities that flee each other for ever.
	maxDepth = 1000
	// maxCaused is how many events those calls may cause together. A crowd that
	// flees multiplies them in each round, and would fill the memory long before maxDepth.
	maxCaused = 1 << 22
)

// delivery is the progress through a world's waiting sights.
type delivery struct {
	delivered int
	depth     int // 0 outside the listener
	outer     int // how many sights were waiting before the listener was called
	// withheld are pairs whose gain was not delivered, so that their loss is not either.
	withheld map[[2]slot]bool
}

func (s *space[ID]) checkChain() error {
	if s.depth > maxDepth {
		return fmt.Errorf("%w: the listener's calls caused events %d times over, which is the limit", ErrTooDeep, maxDepth)
	}
	if s.depth > 0 && len(s.sights)-s.outer > maxCaused {
		return fmt.Errorf("%w: the listener's calls caused more than %d events, which is the limit", ErrTooDeep, maxCaused)
	}
	return nil
}

// deliver hands the waiting events to the listener, unless that is the caller.
// If the listener panics, the rest wait for the next change.
func (s *space[ID]) deliver() {
	if s.depth > 0 {
		return
	}
	defer func() { s.depth = 0 }()
	for s.outer = len(s.sights); s.delivered < len(s.sights); {
		s.depth++
		for end := len(s.sights); s.delivered < end; {
			next := s.sights[s.delivered]
			s.delivered++
			if len(s.retired) == 0 || !s.withhold(next) {
				s.listener(Event[ID]{s.ids[next.watcher], s.ids[next.target], next.gained})
			}
		}
	}
	s.sights, s.delivered = s.sights[:0], 0
	for _, at := range s.retired {
		var none ID
		s.ids[at] = none
	}
	s.free, s.retired = append(s.free, s.retired...), s.retired[:0]
}

// withhold reports whether an event is half of a sighting of or by an entity that has left since.
func (s *space[ID]) withhold(e sight) bool {
	pair := [2]slot{e.watcher, e.target}
	if e.gained && (!s.entities[e.watcher].now.present() || !s.entities[e.target].now.present()) {
		s.withheld[pair] = true
		return true
	}
	if s.withheld[pair] {
		delete(s.withheld, pair)
		return true
	}
	return false
}
