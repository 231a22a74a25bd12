package event

// Owner is what subscriptions and scopes belong to: a [*Bus] or a [*Scope].
type Owner interface {
	// adopt takes s in, or ends it if the owner is closed, and returns the bus.
	adopt(s *Subscription) *Bus
}

func (b *Bus) adopt(*Subscription) *Bus { return b }

// Scope holds the subscriptions of one thing in the game, such as a card or a
// buff, so that they end together. Make one with [NewScope].
type Scope struct {
	bus     *Bus
	life    Subscription // the scope's own place in its owner
	members map[*Subscription]struct{}
}

// NewScope returns a scope on a bus, or inside another scope, with which it closes.
func NewScope(owner Owner) *Scope {
	s := &Scope{members: map[*Subscription]struct{}{}}
	s.life.detach = func() {
		for member := range s.members { // no handler runs, so the order cannot show
			member.Unsubscribe()
		}
	}
	s.bus = owner.adopt(&s.life)
	return s
}

// Close ends the scope's subscriptions and closes the scopes inside it. It may be called again.
func (s *Scope) Close() { s.life.Unsubscribe() }

func (s *Scope) adopt(member *Subscription) *Bus {
	if s.bus == nil {
		panic("event: make a Scope with NewScope")
	}
	if member.ended = s.life.ended; !member.ended {
		member.scope = s
		s.members[member] = struct{}{}
	}
	return s.bus
}
