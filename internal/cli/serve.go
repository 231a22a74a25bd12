package cli

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/node"
	"github.com/skirmish/skirmish/kit/wordfilter"
)

// server is a lobby and a node in one process. They still talk over HTTP, so
// what works here works when they are apart.
type server struct {
	flags processFlags
	dir   string
	lobby lobbySetup
	node  nodeSetup
}

func serveCommand(games []game.Definition) *cobra.Command {
	s := &server{flags: processFlags{udp: true}, lobby: lobbySetup{games: games}, node: nodeSetup{Options: node.Options{ID: "local", Games: games}}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a lobby and a battle node in one process",
		Long:  "Run a lobby and a battle node in one process. Without --config there is a queue for each game.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.run(cmd) },
	}
	s.flags.add(cmd.Flags(), lobbyListen, lobbyAdminListen)
	s.lobby.add(cmd.Flags())
	s.node.add(cmd.Flags())
	cmd.Flags().StringVar(&s.dir, "data", "skirmish-data", "the folder, `DIR`, for the store, the secrets and the node's files")
	return cmd
}

func (s *server) run(cmd *cobra.Command) (err error) {
	if err := s.node.check(); err != nil {
		return err
	}
	if s.node.Words == nil && s.lobby.configPath == "" {
		if s.node.Words, err = wordfilter.New(mildWords, nil); err != nil {
			return err
		}
	}
	s.lobby.words = s.node.Words
	s.node.hasty = !cmd.Flags().Changed("drain-timeout") // a developer who presses Ctrl-C wants the prompt back
	if _, err := gamedef.Specs(s.node.Games); err != nil {
		return err
	}
	if s.lobby.config, err = configFor(s.lobby.configPath, s.node.Games); err != nil {
		return err
	}
	// The store's lock comes first, and keeps a second process from making other secrets.
	if s.lobby.db, err = openDatabase(filepath.Join(s.dir, "skirmish.db")); err != nil {
		return err
	}
	defer s.lobby.db.Close()
	var tokenSource string
	if s.lobby.adminToken, tokenSource, err = adminToken.keptIn(s.dir); err != nil {
		return err
	}
	secrets, err := loadNodeSecrets(s.flags.nodeSecretFile, s.dir)
	if err != nil {
		return err
	}

	p, err := newProcess(cmd, s.flags)
	if err != nil {
		return err
	}
	defer p.close()
	adminURL := localURL(p.adminListener)
	s.lobby.peers = p.peers(secrets)
	s.node.DataDir, s.node.Peers = filepath.Join(s.dir, "node"), s.lobby.peers
	s.node.LobbyURL, s.node.AdminURL = adminURL, adminURL
	if err := errors.Join(p.addLobby(cmd.Context(), s.lobby), p.addNode(s.node)); err != nil {
		return err
	}
	for _, q := range s.lobby.config.Queues {
		if len(q.Regions) > 0 && !slices.Contains(q.Regions, s.node.Region) {
			p.log.Warn("--region is none of the queue's regions, so its players wait for a node that is in one", "queue", q.Name, "regions", q.Regions)
		}
	}

	playURL, botsURL := urlOf(p.playerListener, "http", reachable(p.playerListener, s.node.advertise)), localURL(p.playerListener)
	if p.playerPair != nil { // which may not name loopback
		botsURL = playURL
	}
	first := s.lobby.config.Queues[0]
	fmt.Fprintf(cmd.OutOrStdout(), `Skirmish is up.
  play     %s/
  console  %s
  try      %s bots --lobby %s --queue %s --players %d
`, playURL, consoleLink(cmd.OutOrStdout(), adminURL, s.lobby.adminToken, tokenSource),
		cmd.Root().Name(), botsURL, first.Name, 5*first.Seats())
	defer paceGC(lobbyGC)()
	return p.run(cmd.Context(), s.lobby.adminToken)
}

func configFor(path string, games []game.Definition) (config.Config, error) {
	if path != "" {
		return loadConfig(path, games)
	}
	c := config.Default()
	for _, definition := range games {
		spec := gamedef.Of(definition)
		q := config.DefaultQueue(spec.Name, spec.Name)
		q.Teams, q.TeamSize, q.BotFill.After = spec.Teams, spec.TeamSize, spec.BotFill
		q.Backfill = spec.State.Backfill
		c.Queues = append(c.Queues, q)
	}
	return c, c.Validate()
}

// localURL is where this machine reaches one of its own listeners.
func localURL(listener *httpd.Listener) string {
	return urlOf(listener, "http", localAddress(listener))
}

func localAddress(listener net.Listener) string {
	host := ""
	if listener.Addr().(*net.TCPAddr).IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return reachable(listener, host)
}
