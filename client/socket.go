package client

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// silenceLimit is how long a node may send nothing, not even a ping, before the
// connection counts as dead. It leaves most of the time that a player may be away.
const silenceLimit = 2*wire.PingInterval + 2*time.Second

// socket carries whole messages in order, on any transport. close ends a read or
// write in progress.
type socket interface {
	read() ([]byte, error)
	write(message []byte) error
	rtt() time.Duration
	// finish closes once the other end has everything that was written.
	finish()
	close()
}

type webSocket struct {
	conn      *websocket.Conn
	watchdog  *time.Timer
	opened    time.Time
	roundTrip atomic.Int64 // zero until the first message has come
}

func dialWebSocket(ctx context.Context, client *http.Client, url string) (socket, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	s := &webSocket{}
	conn, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
		HTTPClient: client,
		OnPingReceived: func(context.Context, []byte) bool {
			s.watchdog.Reset(silenceLimit)
			return true
		},
	})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(wire.MaxRoomMessage)
	s.conn, s.watchdog = conn, time.AfterFunc(silenceLimit, func() { _ = conn.CloseNow() })
	s.opened = time.Now()
	time.AfterFunc(wire.PingInterval, s.ping)
	return s, nil
}

func (s *webSocket) read() ([]byte, error) {
	s.watchdog.Reset(silenceLimit)
	_, message, err := s.conn.Read(context.Background())
	if s.roundTrip.Load() == 0 { // this answers the Join
		s.roundTrip.Store(int64(time.Since(s.opened)))
	}
	return message, err
}

// ping measures the round trip, again and again until the socket is closed.
func (s *webSocket) ping() {
	sent := time.Now()
	if s.conn.Ping(context.Background()) == nil {
		s.roundTrip.Store(int64(time.Since(sent)))
		time.AfterFunc(wire.PingInterval, s.ping)
	}
}

func (s *webSocket) rtt() time.Duration { return time.Duration(s.roundTrip.Load()) }

func (s *webSocket) write(message []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageBinary, message)
}

func (s *webSocket) finish() {
	_ = s.conn.Close(websocket.StatusNormalClosure, "") // closed either way
}

func (s *webSocket) close() {
	s.watchdog.Stop()
	_ = s.conn.CloseNow() // a repeat is the only way that it fails
}
