package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/api"
	"github.com/skirmish/skirmish/internal/lobby/console"
	"github.com/skirmish/skirmish/internal/lobby/nodeclient"
	"github.com/skirmish/skirmish/kit/wordfilter"
	"github.com/skirmish/skirmish/web"
)

const (
	lobbyListen      = "127.0.0.1:7400"
	lobbyAdminListen = "127.0.0.1:7401"
)

// lobbySetup is what a lobby needs, from its flags and from its command.
type lobbySetup struct {
	configPath      string
	loginsPerMinute int
	stopDelay       time.Duration

	games      []game.Definition
	config     config.Config
	db         database
	peers      httpd.Peers
	adminToken string
	words      *wordfilter.Filter
}

func (s *lobbySetup) add(flags *pflag.FlagSet) {
	flags.StringVar(&s.configPath, "config", "", "the YAML `FILE` of queues; SIGHUP reloads them")
	flags.DurationVar(&s.stopDelay, "stop-delay", 0, "how long a stopping lobby serves on while /readyz fails, for a load balancer to notice")
	flags.IntVar(&s.loginsPerMinute, "logins-per-minute", 120, "logins from one address; loopback is spared")
}

func lobbyCommand(games []game.Definition) *cobra.Command {
	var flags processFlags
	setup := lobbySetup{games: games}
	var path string
	var lists wordLists
	cmd := &cobra.Command{
		Use:   "lobby --config FILE --db PATH_OR_URL",
		Short: "Run a lobby",
		Long:  "Run a lobby. It needs SKIRMISH_NODE_SECRET and SKIRMISH_ADMIN_TOKEN.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var errs [4]error
			var secrets nodeSecrets
			setup.config, errs[0] = loadConfig(setup.configPath, games)
			secrets, errs[1] = loadNodeSecrets(flags.nodeSecretFile, "")
			setup.adminToken, errs[2] = adminToken.required()
			setup.words, errs[3] = lists.load()
			if err := errors.Join(errs[:]...); err != nil {
				return err
			}
			if setup.db, err = openDatabase(path); err != nil {
				return err
			}
			defer setup.db.Close()
			p, err := newProcess(cmd, flags)
			if err != nil {
				return err
			}
			defer p.close()
			setup.peers = p.peers(secrets)
			if err := p.addLobby(cmd.Context(), setup); err != nil {
				return err
			}
			defer paceGC(lobbyGC)()
			return p.run(cmd.Context(), setup.adminToken)
		},
	}
	flags.add(cmd.Flags(), lobbyListen, lobbyAdminListen)
	setup.add(cmd.Flags())
	lists.add(cmd.Flags())
	cmd.Flags().StringVar(&path, "db", "", "the store's `PATH_OR_URL`: a SQLite file, which is made if missing, or a postgres:// URL, which several lobbies may share")
	require(cmd, "config", "db")
	return cmd
}

func (p *process) addLobby(ctx context.Context, s lobbySetup) error {
	if s.loginsPerMinute < 1 {
		return usagef("--logins-per-minute is %d, and must be above 0", s.loginsPerMinute)
	}
	if s.stopDelay < 0 {
		return usagef("--stop-delay is %s, and must not be below 0", s.stopDelay)
	}
	if err := web.Mount(p.players, s.games...); err != nil {
		return err
	}
	p.warnOf(s.config, s.games)
	nodes := nodeclient.New(s.peers, s.config.Allocation)
	l := lobby.New(lobby.Options{Config: s.config, Database: s.db.Database, Nodes: nodes, Logger: p.log, Metrics: p.metrics})
	p.onClose(func() error { nodes.Close(); return nil })
	p.parts, p.reload = append(p.parts, p.lobbyPart(l, s.stopDelay)), p.reloader(l, s)
	console.Mount(p.admin)
	return api.Mount(ctx, p.players, p.admin, api.Options{
		Lobby: l, Nodes: s.peers, AdminToken: s.adminToken,
		LoginsPerMinute: s.loginsPerMinute, Words: s.words, Proxies: p.proxies, Logger: p.log,
	})
}
