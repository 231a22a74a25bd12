package match

// Ticket is one waiting player, or one party.
type Ticket struct {
	// Player is the leader of a party.
	Player int64
	// Rating is finite. That of a party is its PartyRating.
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
	details []*Details // beside the tickets; empty until one has any
	index   map[int64]int
}

// Put adds a ticket, or replaces the one that its player has.
func (p *Pool) Put(t Ticket, d *Details) {
	if p.index == nil {
		p.index = map[int64]int{}
	}
	i, ok := p.index[t.Player]
	if !ok {
		i = len(p.tickets)
		p.index[t.Player], p.tickets = i, append(p.tickets, t)
	}
	p.tickets[i] = t
	if d != nil || len(p.details) > 0 {
		p.details = append(p.details, make([]*Details, len(p.tickets)-len(p.details))...)
		p.details[i] = d
	}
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
	if len(p.details) > 0 {
		p.details[i], p.details[last] = p.details[last], nil
		p.details = p.details[:last]
	}
	delete(p.index, player)
}

// Has reports whether the player has a ticket.
func (p *Pool) Has(player int64) bool {
	_, ok := p.index[player]
	return ok
}

// Len is the number of tickets.
func (p *Pool) Len() int { return len(p.tickets) }

// Snapshot copies the tickets over into, growing it if need be, and returns the copy.
func (p *Pool) Snapshot(into Snapshot) Snapshot {
	return Snapshot{append(into.Tickets[:0], p.tickets...), append(into.Details[:0], p.details...)}
}
