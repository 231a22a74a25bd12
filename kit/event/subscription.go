package event

// Subscription is one handler's place on a bus.
type Subscription struct {
	ended  bool
	scope  *Scope // nil directly on the bus
	detach func()
}

// Option changes how a handler is subscribed.
type Option func(*settings)

type settings struct {
	priority int
	once     bool
}

// Priority makes a handler run before those of a lower priority. The default is 0.
func Priority(priority int) Option {
	return func(s *settings) { s.priority = priority }
}

// Once ends a subscription just before its handler's first call.
func Once() Option {
	return func(s *settings) { s.once = true }
}

// Subscribe calls handle for each event of type E, until the subscription ends
// or its owner is closed. On a closed scope it subscribes nothing.
func Subscribe[E any](owner Owner, handle func(E), options ...Option) *Subscription {
	if handle == nil {
		panic("event: Subscribe with a nil handler")
	}
	h := &handler[E]{handle: handle}
	for _, option := range options {
		option(&h.settings)
	}
	if bus := owner.adopt(&h.Subscription); !h.ended {
		t := topicOf[E](bus)
		t.add(h)
		h.detach = func() { t.remove(h) }
	}
	return &h.Subscription
}

// Unsubscribe ends the subscription: its handler is not called again.
// It does nothing if s has ended or is nil.
func (s *Subscription) Unsubscribe() {
	if s == nil || s.ended || s.detach == nil {
		return
	}
	s.ended = true
	if s.scope != nil {
		delete(s.scope.members, s)
	}
	s.detach()
}
