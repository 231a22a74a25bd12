package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skirmish/skirmish/internal/certs"
	"github.com/skirmish/skirmish/internal/httpd"
)

// maxAdminConnections is above what thousands of nodes and a few operators hold open.
const maxAdminConnections = 20_000

// maxPortTries is how many free TCP ports are tried for one that is free for UDP too.
const maxPortTries = 20

// newRegistry lets a test list the metrics that have no sample yet.
var newRegistry = prometheus.NewRegistry

// processFlags are those of every command that serves.
type processFlags struct {
	listen, adminListen     string
	connections, perAddress int
	proxies, origins        []string
	logLevel                slog.Level
	logFormat               string
	tls                     tlsFlags
	nodeSecretFile          string
	udp                     bool // the command hosts rooms, so --listen is for UDP too
}

func (f *processFlags) add(flags *pflag.FlagSet, listen, adminListen string) {
	flags.StringVar(&f.listen, "listen", listen, "the `ADDRESS` that players reach")
	flags.StringVar(&f.adminListen, "admin-listen", adminListen, "the private `ADDRESS`, for operators, metrics and the node protocol")
	flags.IntVar(&f.connections, "max-connections", 50_000, "open connections on --listen")
	flags.IntVar(&f.perAddress, "max-connections-per-address", 1000, "open connections from one address; 0 is no limit")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil, "`ADDRESSES` or networks whose X-Forwarded-For is believed")
	flags.StringSliceVar(&f.origins, "allow-origin", nil, "the `ORIGINS` of other sites whose pages may play, such as https://example.com")
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "the least `LEVEL` that is logged: debug, info, warn or error")
	flags.StringVar(&f.logFormat, "log-format", "text", "the log's `FORMAT`: text or json")
	flags.StringVar(&f.nodeSecretFile, "node-secret-file", "", "a `FILE` of secrets in place of "+nodeSecret.variable+", one a line: the first is sent, all are accepted; it is read again when it changes")
	f.tls.add(flags)
}

// process is the two listeners of a server, and the parts that answer on them.
type process struct {
	log     *slog.Logger
	stderr  io.Writer
	metrics *prometheus.Registry
	proxies httpd.Proxies
	origins *httpd.Origins
	trust   certs.Trust

	playerListener, adminListener *httpd.Listener
	playerPair, adminPair         *certs.Pair    // nil without TLS
	playerSocket                  net.PacketConn // nil without a node
	players, admin                *http.ServeMux

	parts   []part
	reload  func() // nil without a lobby
	closers []func() error
}

// part is a lobby or a node.
type part struct {
	run   func(context.Context) error
	ready func() bool
}

// newProcess binds the listeners. The caller closes it.
func newProcess(cmd *cobra.Command, f processFlags) (*process, error) {
	p := &process{stderr: cmd.ErrOrStderr(), metrics: newRegistry(), players: httpd.NewMux(), admin: httpd.NewMux()}
	p.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	switch options := (&slog.HandlerOptions{Level: f.logLevel}); f.logFormat {
	case "text":
		p.log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options))
	case "json":
		p.log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options))
	default:
		return nil, usagef("--log-format is %q, and must be text or json", f.logFormat)
	}
	if f.connections < 1 || f.perAddress < 0 {
		return nil, usagef("--max-connections must be above 0, and --max-connections-per-address not below")
	}
	var err error
	if p.proxies, err = httpd.ParseProxies(f.proxies); err != nil {
		return nil, usagef("--trusted-proxy: %w", err)
	}
	if p.origins, err = httpd.ParseOrigins(f.origins); err != nil {
		return nil, usagef("--allow-origin: %w", err)
	}
	if err = p.listenToPlayers(f); err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	p.onClose(p.playerListener.Close)
	if p.adminListener, err = httpd.Listen(f.adminListen, httpd.Limits{Connections: maxAdminConnections}); err != nil {
		p.close()
		return nil, fmt.Errorf("--admin-listen: %w", err)
	}
	p.onClose(p.adminListener.Close)
	if err = p.secure(f.tls); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// listenToPlayers binds --listen for TCP and, if asked, the same port number for UDP.
func (p *process) listenToPlayers(f processFlags) (err error) {
	for range maxPortTries {
		p.playerListener, err = httpd.Listen(f.listen, httpd.Limits{Connections: f.connections, PerAddress: f.perAddress, Proxies: p.proxies})
		if err != nil || !f.udp {
			return err
		}
		if p.playerSocket, err = net.ListenPacket("udp", p.playerListener.Addr().String()); err == nil {
			p.onClose(p.playerSocket.Close)
			return nil
		}
		_ = p.playerListener.Close()
		if _, port, _ := net.SplitHostPort(f.listen); port != "0" && port != "" {
			break
		}
	}
	return err
}

func (p *process) onClose(closer func() error) { p.closers = append(p.closers, closer) }

func (p *process) close() {
	for _, closer := range slices.Backward(p.closers) {
		_ = closer() // all that matters is on disk already, and a served listener is closed twice
	}
}

// run serves until ctx ends or something fails. Parts stop last first, and the
// listeners after them, so that a node can still deliver its last results.
func (p *process) run(ctx context.Context, adminToken string) error {
	httpd.Operations{Ready: p.ready, Metrics: p.metrics, AdminToken: adminToken}.Mount(p.admin)
	players := p.origins.Guard(p.players, p.log)
	runs := []func(context.Context) error{
		func(ctx context.Context) error { return httpd.Serve(ctx, p.adminListener, p.admin, p.log) },
		func(ctx context.Context) error { return httpd.Serve(ctx, p.playerListener, players, p.log) },
	}
	for _, part := range p.parts {
		runs = append(runs, part.run)
	}
	ctx, stop := onHangup(ctx, p.stderr, func() {
		if p.reload == nil {
			p.log.Info("a node has no file to reload")
			return
		}
		p.reload()
	})
	defer stop()
	p.log.Info("listening", "players", p.playerListener.Addr().String(), "admin", p.adminListener.Addr().String())
	return runNested(ctx, runs)
}

// runNested runs the first function for as long as the rest take. If any ends early, all end.
func runNested(ctx context.Context, runs []func(context.Context) error) error {
	if len(runs) == 1 {
		return runs[0](ctx)
	}
	outer, stopOuter := context.WithCancel(context.WithoutCancel(ctx))
	inner, stopInner := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		defer stopInner()
		ended <- runs[0](outer)
	}()
	err := runNested(inner, runs[1:])
	stopOuter()
	return errors.Join(<-ended, err)
}

func (p *process) ready() bool {
	return !slices.ContainsFunc(p.parts, func(part part) bool { return !part.ready() })
}

// reachable returns the host and port at which others can reach a listener:
// on host if given, else where it is bound, else at this machine's own address.
func reachable(listener net.Listener, host string) string {
	if _, _, err := net.SplitHostPort(host); err == nil { // it names a port too
		return host
	}
	bound := listener.Addr().(*net.TCPAddr)
	switch {
	case host != "":
	case bound.IP.IsUnspecified():
		host = machineAddress()
	default:
		host = bound.IP.String()
	}
	return net.JoinHostPort(host, strconv.Itoa(bound.Port))
}

func machineAddress() string {
	addresses, _ := net.InterfaceAddrs() // with none, only this machine can play
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() && network.IP.To4() != nil {
			return network.IP.String()
		}
	}
	return "127.0.0.1"
}
