package node

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/kit/wordfilter"
)

// Options describes a node. MaxRooms, JoinTimeout, UDP, Words, Logger and Metrics may be zero.
type Options struct {
	ID      string
	DataDir string
	// LobbyURL and AdminURL are the base URLs of the lobby's admin listener and of this node's.
	// LobbyURL may list several, with commas between.
	LobbyURL string
	AdminURL string
	// Peers is how the node and its lobbies know each other.
	Peers       httpd.Peers
	MaxRooms    int
	JoinTimeout time.Duration
	// DrainTimeout is how long a drain waits for matches to end. Zero does not wait.
	DrainTimeout time.Duration
	// NoResume turns off the journal and the checkpoints, so that matches end with the node.
	NoResume bool
	// Entry is the addresses that players are given.
	Entry protocol.Entry
	// Region is where the node stands, for queues that have regions. It may be empty.
	Region string
	// UDP is the socket behind Entry.UDP. The node closes it.
	UDP net.PacketConn
	// Words masks chat.
	Words   *wordfilter.Filter
	Games   []game.Definition
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

func (o Options) validate() error {
	switch {
	case o.ID == "":
		return errors.New("the node needs an id")
	case o.DataDir == "":
		return errors.New("the node needs a data folder")
	case o.Peers.Secrets == nil:
		return errors.New("the node needs the secret that it shares with the lobby")
	case len(o.Games) == 0:
		return errors.New("the node has no game to host")
	case o.Entry == protocol.Entry{}:
		return errors.New("the node has no address to give to players")
	case o.MaxRooms < 0 || o.MaxRooms > protocol.MaxNodeRooms:
		return fmt.Errorf("the room limit is %d; it must be from 1 to %d", o.MaxRooms, protocol.MaxNodeRooms)
	case o.JoinTimeout < 0:
		return fmt.Errorf("the join timeout is %v; it must be above zero", o.JoinTimeout)
	}
	return checkURL("the node's admin URL", o.AdminURL)
}

func checkURL(what, address string) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("%s is %q; it must look like http://host:port", what, address)
	}
	return nil
}
