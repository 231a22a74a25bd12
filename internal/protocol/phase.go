package protocol

// Phase is how far one start of a node is on its way out.
type Phase string

// The phases, in order.
const (
	Serving Phase = ""
	// Draining takes no new rooms, and finishes the others.
	Draining Phase = "draining"
	// Stopped holds nothing and gives up its lease.
	Stopped Phase = "stopped"
)
