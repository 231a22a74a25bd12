package session

// keptSlots is the most that an emptied queue holds on to, so that a burst costs an idle connection nothing.
const keptSlots = 32

// queue is a first-in, first-out ring that grows as needed. Its users bound it.
type queue[T any] struct {
	slots     []T // its length is a power of two
	head, len int
}

func (q *queue[T]) at(i int) *T { return &q.slots[(q.head+i)&(len(q.slots)-1)] }

func (q *queue[T]) push(v T) {
	if q.len == len(q.slots) {
		grown := make([]T, max(2, 2*q.len))
		copy(grown[copy(grown, q.slots[q.head:]):], q.slots[:q.head])
		q.slots, q.head = grown, 0
	}
	*q.at(q.len) = v
	q.len++
}

func (q *queue[T]) pop() (v T) {
	v, *q.at(0) = *q.at(0), v
	q.head, q.len = (q.head+1)&(len(q.slots)-1), q.len-1
	if q.len == 0 && len(q.slots) > keptSlots {
		*q = queue[T]{}
	}
	return v
}
