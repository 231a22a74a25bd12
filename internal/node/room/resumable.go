package room

// Resumable is a Match that can outlive its node.
type Resumable interface {
	// Save runs between ticks of a match that has started, about twice a second, and once after its End.
	// It appends to log what the match has recorded since the last Save, and to state all else that
	// Restore needs. Both buffers are reused. After an error the match plays on and is never saved again.
	Save(log, state []byte) (newLog, newState []byte, err error)
	// Restore turns a new match, made from the seats that began it, into a started one with nobody
	// connected. It gets the log of every Save, in order, and the state of the last, and may keep them.
	// It returns the last frame or tick. The next Save goes on from there.
	Restore(logs [][]byte, state []byte) (frames uint32, err error)
	// Expel is a Leave by a seat that has no connection. It does nothing for one that has forfeited.
	Expel(seat int)
	// Overstay uses up a seat's time away, so that the next tick judges it.
	Overstay(seat int)
}
