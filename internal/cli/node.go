package cli

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/node"
	"github.com/skirmish/skirmish/internal/protocol"
)

// nodeSetup is what a node needs, from its flags and from its command.
type nodeSetup struct {
	node.Options
	advertise, webSocketURL string
	lists                   wordLists
	resume                  bool
	// hasty makes an interrupt void the running matches, and not wait for them.
	hasty bool
}

func (s *nodeSetup) add(flags *pflag.FlagSet) {
	flags.IntVar(&s.MaxRooms, "max-rooms", node.DefaultMaxRooms, "rooms at once")
	flags.DurationVar(&s.JoinTimeout, "join-timeout", node.DefaultJoinTimeout, "how long matched players have to join")
	flags.DurationVar(&s.DrainTimeout, "drain-timeout", node.DefaultDrainTimeout, "how long a stopping node waits for its matches to end")
	flags.StringVar(&s.advertise, "advertise", "", "the `HOST[:PORT]` that players are given (default: those of --listen)")
	flags.StringVar(&s.webSocketURL, "websocket-url", "", "the ws:// or wss:// `URL` that players are given, if a proxy passes it on to "+node.PlayPath+" or below")
	flags.StringVar(&s.Region, "region", "", "the `NAME` of the region that this node is in, for queues that have regions")
	flags.BoolVar(&s.resume, "resume", true, "save matches as they play, so that they outlive this node")
	s.lists.add(flags)
}

// check also loads the word lists, so that a bad one stops the start before anything is made.
func (s *nodeSetup) check() (err error) {
	switch {
	case s.MaxRooms < 1 || s.MaxRooms > protocol.MaxNodeRooms:
		return usagef("--max-rooms is %d, and must be from 1 to %d", s.MaxRooms, protocol.MaxNodeRooms)
	case s.JoinTimeout < time.Second:
		return usagef("--join-timeout is %s, and must be 1s or more", s.JoinTimeout)
	case s.DrainTimeout < 0:
		return usagef("--drain-timeout is %s, and must not be below 0", s.DrainTimeout)
	case s.Region != "" && !config.ValidName(s.Region):
		return usagef("--region is %q, and must be 1 to 64 ASCII letters, digits, '.', '_' or '-', starting with a letter or digit", s.Region)
	case s.advertise != "" && !validAdvertised(s.advertise):
		return usagef("--advertise is %q, and must be one host name or IP address that players can reach, with or without a port", s.advertise)
	case s.webSocketURL != "" && !validWebSocketURL(s.webSocketURL):
		return usagef("--websocket-url is %q, and must look like wss://host%s", s.webSocketURL, node.PlayPath)
	}
	s.Words, err = s.lists.load()
	return err
}

func validAdvertised(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	} else if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return false
	}
	if ip := net.ParseIP(host); ip != nil {
		return !ip.IsUnspecified()
	}
	return host != "" && !strings.ContainsAny(host, ":/, ")
}

func validWebSocketURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "ws" || u.Scheme == "wss") && u.Hostname() != "" && u.Path != "" && u.Fragment == ""
}

func nodeCommand(games []game.Definition) *cobra.Command {
	flags := processFlags{udp: true}
	setup := nodeSetup{Options: node.Options{Games: games}}
	cmd := &cobra.Command{
		Use:   "node --lobby ADMIN_URL --id ID --data DIR",
		Short: "Run a battle node",
		Long:  "Run a battle node. It needs SKIRMISH_NODE_SECRET; SKIRMISH_ADMIN_TOKEN opens its profiles.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !protocol.ValidNodeID(setup.ID) {
				return usagef("--id is %q, and must be %s", setup.ID, protocol.NodeIDRule)
			}
			secrets, secretErr := loadNodeSecrets(flags.nodeSecretFile, "")
			token, tokenErr := adminToken.optional()
			if err := errors.Join(setup.check(), secretErr, tokenErr); err != nil {
				return err
			}
			p, err := newProcess(cmd, flags)
			if err != nil {
				return err
			}
			defer p.close()
			setup.Peers = p.peers(secrets)
			if setup.AdminURL == "" {
				setup.AdminURL = urlOf(p.adminListener, "http", reachable(p.adminListener, ""))
				p.checkNamed(p.adminPair, setup.AdminURL, "set --admin-url, --admin-tls-cert or --admin-plain")
			}
			if err := p.addNode(setup); err != nil {
				return err
			}
			defer paceGC(nodeGC)()
			return p.run(cmd.Context(), token)
		},
	}
	flags.add(cmd.Flags(), "127.0.0.1:7410", "127.0.0.1:7411")
	setup.add(cmd.Flags())
	cmd.Flags().StringVar(&setup.LobbyURL, "lobby", "", "the `URL` of the lobby's admin listener, or those of several lobbies with commas between")
	cmd.Flags().StringVar(&setup.ID, "id", "", "this node's `ID`, unique among the lobby's nodes")
	cmd.Flags().StringVar(&setup.DataDir, "data", "", "the folder, `DIR`, for the journal, and for results that the lobby has yet to take")
	cmd.Flags().StringVar(&setup.AdminURL, "admin-url", "", "the `URL` at which the lobby reaches --admin-listen (default: that address)")
	require(cmd, "lobby", "id", "data")
	return cmd
}

func (p *process) addNode(s nodeSetup) error {
	address := reachable(p.playerListener, s.advertise)
	p.origins.Own(address)
	if s.webSocketURL == "" {
		s.webSocketURL = urlOf(p.playerListener, "ws", address) + node.PlayPath
		p.checkNamed(p.playerPair, s.webSocketURL, "set --advertise")
	}
	s.Entry = protocol.Entry{UDP: address, WebSocket: s.webSocketURL}
	s.UDP, s.Logger, s.Metrics = p.playerSocket, p.log, p.metrics
	s.NoResume = !s.resume
	n, err := node.New(s.Options)
	if err != nil {
		return err
	}
	p.onClose(n.Close)
	p.parts = append(p.parts, p.nodePart(n, s))
	p.players.Handle(node.PlayPath, n.PlayerHandler())
	p.players.Handle(node.PlayPath+"/", n.PlayerHandler())
	admin := n.AdminHandler()
	p.admin.Handle("/v1/capacity", admin)
	p.admin.Handle("/v1/allocations/", admin)
	p.admin.Handle("/v1/backfills/", admin)
	return nil
}
