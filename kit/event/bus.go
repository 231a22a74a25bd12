// Package event is a typed, synchronous event bus for game rules.
//
// An event is a value of any type, and reaches the handlers subscribed to
// exactly that type: by falling priority, then in the order of subscribing.
// Publish a pointer to let handlers change the event for those after them.
//
// From inside a handler:
//   - Publishing delivers the new event in full before it returns.
//   - Subscribing takes effect for events published from then on, not for
//     those already being delivered.
//   - Unsubscribing takes effect at once, also for events being delivered.
//
// A bus belongs to one goroutine, such as a room's. It takes no lock.
package event

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// DefaultMaxDepth is far deeper than any deliberate chain of effects.
const DefaultMaxDepth = 64

// ErrTooDeep reports a chain of events that was stopped at the depth limit.
var ErrTooDeep = errors.New("event: chain of events is too deep")

// Bus delivers events to handlers. Its zero value is ready to use.
type Bus struct {
	// MaxDepth is how many events may be in delivery, one inside another.
	// Zero means [DefaultMaxDepth].
	MaxDepth int

	topics  map[reflect.Type]any // *topic[E] by E
	depth   int
	runaway error // set while a stopped chain unwinds
}

// Publish delivers e to the handlers of its type.
//
// Its only error is [ErrTooDeep]. The whole chain then stops: no further
// handler runs, and every Publish in it returns the error, so checking the
// outermost is enough. A handler's panic passes through. Either way the bus
// stays usable.
func Publish[E any](b *Bus, e E) error {
	t, _ := b.topics[reflect.TypeFor[E]()].(*topic[E])
	if t == nil || len(t.handlers) == 0 || b.runaway != nil {
		return b.runaway
	}
	limit := b.MaxDepth
	if limit <= 0 {
		limit = DefaultMaxDepth
	}
	if b.depth >= limit {
		b.runaway = fmt.Errorf("%w: %v was published inside %d others, which is the limit", ErrTooDeep, reflect.TypeFor[E](), limit)
		return b.runaway
	}
	b.depth++
	t.deliveries++
	defer func() {
		t.deliveries--
		if b.depth--; b.depth == 0 {
			b.runaway = nil
		}
	}()
	for _, h := range t.handlers {
		if h.ended {
			continue
		}
		if h.once {
			h.Unsubscribe()
		}
		if h.handle(e); b.runaway != nil {
			break
		}
	}
	return b.runaway
}

// topic holds the handlers of one type, in the order of delivery.
type topic[E any] struct {
	handlers   []*handler[E]
	deliveries int // that are reading handlers now
}

type handler[E any] struct {
	Subscription
	settings
	handle func(E)
}

func topicOf[E any](b *Bus) *topic[E] {
	t, ok := b.topics[reflect.TypeFor[E]()].(*topic[E])
	if !ok {
		if b.topics == nil {
			b.topics = map[reflect.Type]any{}
		}
		t = new(topic[E])
		b.topics[reflect.TypeFor[E]()] = t
	}
	return t
}

func (t *topic[E]) add(h *handler[E]) {
	at := len(t.handlers)
	for at > 0 && t.handlers[at-1].priority < h.priority {
		at--
	}
	t.handlers = slices.Insert(t.editable(), at, h)
}

func (t *topic[E]) remove(h *handler[E]) {
	at := slices.Index(t.handlers, h)
	t.handlers = slices.Delete(t.editable(), at, at+1)
}

// editable returns the handlers, copied if a delivery is reading them.
func (t *topic[E]) editable() []*handler[E] {
	if t.deliveries > 0 {
		return slices.Clone(t.handlers)
	}
	return t.handlers
}
