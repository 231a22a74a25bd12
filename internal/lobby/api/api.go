// Package api is the lobby's HTTP face: the player routes on one mux, the
// operator and node routes on another, and one OpenAPI document for them all.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/account"
	"github.com/skirmish/skirmish/kit/wordfilter"
)

// Limits on request bodies.
const (
	maxPlayerBody = 4 << 10  // a ticket with the most data and 32 pings is under 3 KiB
	maxLoginBody  = 16 << 10 // a JWT with many claims has a few KiB
	maxAdminBody  = 64 << 10 // a profile is at most 4 KiB without its spaces
	maxResultBody = 2 << 20  // the data of 256 seats is 1.5 MiB if every byte is escaped
	maxHeartbeat  = 8 << 20  // 50,000 allocations are under 2 MiB
)

// Options are what the routes need.
type Options struct {
	Lobby      *lobby.Lobby
	Nodes      httpd.Peers
	AdminToken string
	// LoginsPerMinute is for each address.
	LoginsPerMinute int
	// Words refuses display names. Nil refuses none.
	Words   *wordfilter.Filter
	Proxies httpd.Proxies
	Logger  *slog.Logger
}

type server struct {
	Options
	identity  identity
	accounts  *account.Verifier // nil unless the studio has its own
	logins    *httpd.RateLimit
	codes     codeLimits
	transfers *semaphore.Weighted // bytes of replays and checkpoints in memory
	// storeTrouble paces the log. A read that fails shows nowhere else.
	storeTrouble rate.Sometimes
}

// Mount adds the lobby's routes to the muxes of its two listeners.
func Mount(ctx context.Context, players, admin *http.ServeMux, o Options) error {
	identity, err := loadIdentity(ctx, o.Lobby.Store())
	if err != nil {
		return fmt.Errorf("loading the key for tokens: %w", err)
	}
	s := &server{Options: o, identity: identity, logins: httpd.NewRateLimit(o.LoginsPerMinute), codes: newCodeLimits(), transfers: semaphore.NewWeighted(maxTransferBytes)}
	s.storeTrouble.Interval = time.Minute
	if tokens := o.Lobby.Config().Login.JWT; tokens.URL != "" {
		s.accounts = account.NewVerifier(tokens, time.Now, o.Logger)
	}
	document := newDocument()
	public, private := s.newAPI(players, document), s.newAPI(admin, document)
	s.mountPlayerRoutes(
		door{s, public, "player", "", s.limitLogins, maxLoginBody},
		door{s, public, "player", "player_token", s.requirePlayer, maxPlayerBody},
	)
	s.mountOperatorRoutes(door{s, private, "operator", "admin_token", requireSecret(httpd.Sharing(o.AdminToken)), maxAdminBody})
	s.mountNodeRoutes(door{s, private, "node", "node_secret", requireSecret(o.Nodes), maxResultBody})
	// huma's own error types never reach a client.
	delete(document.Components.Schemas.Map(), "ErrorModel")
	delete(document.Components.Schemas.Map(), "ErrorDetail")
	return nil
}

func (s *server) newAPI(mux *http.ServeMux, document *huma.OpenAPI) huma.API {
	settings := huma.Config{
		OpenAPI:       document,
		OpenAPIPath:   "/openapi",
		Formats:       map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat},
		DefaultFormat: "application/json",
		Transformers:  []huma.Transformer{s.asProblem},
	}
	settings.AllowAdditionalPropertiesByDefault = true // so that a newer client can talk to an older lobby
	api := humago.New(mux, settings)
	api.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) { next(jsonContext{ctx}) })
	return api
}
