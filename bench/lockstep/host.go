package lockstep

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/gateway"
	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/kit/fixed"
)

const (
	frameRate   = 15
	pastFrames  = 20 * 60 * frameRate
	key, roomID = "a key", "a room"
)

// endless is tanks in which nobody dies and time never runs out.
type endless struct{ tanks.World }

func (e *endless) Ranks() []int    { return nil }
func (e *endless) Clone() *endless { return new(*e) }

func (e *endless) Step(frame game.Frame[tanks.Input]) {
	e.World.Step(frame)
	e.Tanks[0].Health, e.Tanks[1].Health = tanks.MaxHealth, tanks.MaxHealth
}

var endlessTanks = game.Lockstep("endless", func(m game.Match) *endless { return &endless{*tanks.New(m)} }, game.FrameRate(frameRate))

// host is a node's own room and gateways, around a match that bots have played for 20 minutes
// in no time. A stub answers for the lobby.
type host struct {
	room   *room.Room
	udp    *gateway.UDP
	web    *httptest.Server
	frames atomic.Int64
}

func (h *host) Connected(int) bool                  { return true }
func (h *host) Disconnected(int)                    {}
func (h *host) Left(int)                            {}
func (h *host) Ended(wire.End, *replay.Replay) bool { return true }
func (h *host) Ticked(time.Duration, bool)          { h.frames.Add(1) }

func longMatch() (*lockstep.Match, error) {
	m := lockstep.New(gamedef.Of(endlessTanks), protocol.Create{LogicVersion: 1, Seats: []protocol.Seat{{}, {Team: 1}}})
	m.Start()
	rng := fixed.NewRand(1)
	for frame := range pastFrames {
		for seat := range 2 {
			var err error
			if frame == 0 {
				_, err = m.Connect(wire.Join{Seat: seat})
			} else if input, ok := m.Simulation().Bot(seat, &rng); ok {
				err = m.Receive(seat, wire.Input{Data: input})
			}
			if err != nil {
				return nil, err
			}
		}
		m.Tick()
	}
	return m, nil
}

func newHost() (*host, error) {
	match, err := longMatch()
	if err != nil {
		return nil, err
	}
	h := &host{}
	h.frames.Store(pastFrames)
	h.room = room.New(room.Config{
		Players: []string{"a", "b"}, Interval: time.Second / frameRate, Host: h, Logger: slog.New(slog.DiscardHandler),
		NewMatch: func() room.Match { return match },
	})
	admit := func(wire.Join) *room.Room { return h.room }
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	if h.udp, err = gateway.ListenUDP(socket, gateway.DefaultLimits, func(wire.Identity) string { return key }, admit); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/play", gateway.New(gateway.DefaultLimits, admit))
	mux.HandleFunc("/{seat}/v1/login", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(protocol.Session{Token: "a token"})
	})
	mux.HandleFunc("/{seat}/v1/me/status", func(w http.ResponseWriter, r *http.Request) {
		seat, _ := strconv.Atoi(r.PathValue("seat"))
		entry := protocol.Entry{UDP: socket.LocalAddr().String(), WebSocket: "ws" + strings.TrimPrefix(h.web.URL, "http") + "/play"}
		_ = json.NewEncoder(w).Encode(protocol.Status{State: protocol.Matched, Room: &protocol.Room{ID: roomID, Seat: seat, Key: key, Entry: entry}})
	})
	h.web = httptest.NewServer(mux)
	go h.room.Run()
	return h, nil
}

// resume takes a seat with a new client.
func (h *host) resume(ctx context.Context, seat int, options client.Options) (*client.Room, error) {
	options.Lobby = h.web.URL + "/" + strconv.Itoa(seat)
	player, err := client.New(options)
	if err != nil {
		return nil, err
	}
	return player.Rejoin(ctx)
}

func (h *host) close() {
	h.room.Stop()
	h.udp.Close(context.Background())
	h.web.Close()
}
