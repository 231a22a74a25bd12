package wire

// Replacement says that a seat of state sync has a new player. It may be repeated.
type Replacement struct {
	// Tick is the first that the player had the seat for.
	Tick   uint32
	Seat   int
	Player Seat
}

// Append implements Message.
func (m Replacement) Append(b []byte) []byte {
	return appendSeat(append(order.AppendUint32(append(b, typeReplacement), m.Tick), byte(m.Seat)), m.Player)
}
