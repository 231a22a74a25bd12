package rudp

import "time"

// Stats describes one end of a connection. Bytes leave out the IP and UDP headers.
type Stats struct {
	RTT      time.Duration // smoothed, without the time for which the peer held its acknowledgement
	Jitter   time.Duration // the mean difference between one round trip and the next
	Loss     float64       // the share lost of about the last 128 packets sent, from 0 to 1
	Buffered int           // how much of the send buffer is in use
	Window   int           // the bytes of bulk data that may be in flight

	PacketsSent     uint64
	PacketsReceived uint64
	PacketsLost     uint64 // of those sent
	BytesSent       uint64
	BytesReceived   uint64
	BytesResent     uint64 // of messages, after a loss
	BytesRepeated   uint64 // of messages, by Redundant channels ahead of any loss

	Forged         uint64 // packets dropped as forged, truncated or malformed
	Replayed       uint64 // packets dropped as seen before or too old
	Declined       uint64 // packets left unacknowledged, mostly because the receive buffer was full
	AddressChanges uint64 // of the client, as far as this end knows
}

// ListenerStats describes a listener since it started.
type ListenerStats struct {
	Conns    int // open now
	Accepted uint64
	Refused  uint64 // answers that refused a handshake

	PacketsSent     uint64
	PacketsReceived uint64
	BytesSent       uint64
	BytesReceived   uint64
	WriteErrors     uint64 // packets that the socket would not take

	Forged   uint64 // packets dropped as forged, truncated or malformed
	Replayed uint64 // packets dropped as seen before or too old
	Unknown  uint64 // packets for a connection that does not exist, each answered with a reset
}
