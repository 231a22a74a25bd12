package gateway

import (
	"context"
	"strings"

	"github.com/coder/websocket"
)

const (
	// pingQuery, as the query of the rooms' own URL, asks for an echo in place of a room.
	// So whatever lets players reach a room lets them measure the way there.
	pingQuery = "ping"
	// A measurement takes a handful of messages. These keep an echo from being of use for more.
	maxEchoes    = 16
	maxEchoBytes = 32
)

// PingURL returns the address of the echo that goes with that of the rooms, if there is one.
func PingURL(rooms string) string {
	switch {
	case rooms == "":
		return ""
	case strings.Contains(rooms, "?"):
		return rooms + "&" + pingQuery
	}
	return rooms + "?" + pingQuery
}

// echo sends a stranger's messages back, for as long as one may take to join.
func (g *Gateway) echo(socket *websocket.Conn) {
	defer socket.CloseNow() //nolint:errcheck // nothing is left to say
	ctx, cancel := context.WithTimeout(g.open, g.limits.Join)
	defer cancel()
	socket.SetReadLimit(maxEchoBytes)
	for range maxEchoes {
		kind, message, err := socket.Read(ctx)
		if err != nil || socket.Write(ctx, kind, message) != nil {
			return
		}
	}
}
