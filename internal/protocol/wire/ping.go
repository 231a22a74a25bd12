package wire

// Ping asks for a Pong. A browser cannot see a WebSocket's own pings, so this is how it
// measures the round trip and notices a dead link.
type Ping struct{ Token uint32 }

// Pong answers a Ping with its token.
type Pong struct{ Token uint32 }

// Append implements Message.
func (m Ping) Append(b []byte) []byte { return order.AppendUint32(append(b, typePing), m.Token) }

// Append implements Message.
func (m Pong) Append(b []byte) []byte { return order.AppendUint32(append(b, typePong), m.Token) }
