package match

// Ticket is one waiting player.
type Ticket struct {
	Player int64
	// Rating is finite.
	Rating float64
	// Since is when the wait began, in Unix microseconds.
	Since int64
}

// before reports whether t is ahead of other in the queue.
func (t Ticket) before(other Ticket) bool {
	return t.Since < other.Since || t.Since == other.Since && t.Player < other.Player
}

// Pool holds the tickets of one queue at one logic version, at most one for each
// player. The zero value is ready. The caller locks.
type Pool struct {
	tickets []Ticket
	index   map[int64]int
}

// Put adds a ticket, or replaces the one that its player has.
func (p *Pool) Put(t Ticket) {
	if i, ok := p.index[t.Player]; ok {
		p.tickets[i] = t
		return
	}
	if p.index == nil {
		p.index = map[int64]int{}
	}
	p.index[t.Player] = len(p.tickets)
	p.tickets = append(p.tickets, t)
}

// Remove drops the player's ticket, if there is one.
func (p *Pool) Remove(player int64) {
	i, ok := p.index[player]
	if !ok {
		return
	}
	last := len(p.tickets) - 1
	p.tickets[i] = p.tickets[last]
	p.index[p.tickets[i].Player] = i
	p.tickets = p.tickets[:last]
	delete(p.index, player)
}

// Len is the number of tickets.
func (p *Pool) Len() int { return len(p.tickets) }

// Snapshot copies the tickets over into, growing it if need be, and returns the copy.
func (p *Pool) Snapshot(into []Ticket) []Ticket { return append(into[:0], p.tickets...) }
