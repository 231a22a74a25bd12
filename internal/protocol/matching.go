package protocol

// Limits of matchmaking.
const (
	// MaxParty is the most players in a party.
	MaxParty = 16
	// MaxRoles is the most roles in a queue. The matcher's work doubles with each.
	MaxRoles = 8
	// MaxRegions is the most regions in a queue, and the most pings in a ticket.
	MaxRegions = 32
	// MaxLabel is the most bytes in the name of a role or a region.
	MaxLabel = 64
	// MaxPing is the highest ping that a queue may allow, in milliseconds.
	MaxPing = 10_000
	// Unreachable is the ping of a region that did not answer.
	Unreachable = MaxPing + 1
)
