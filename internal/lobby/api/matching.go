package api

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Tries of a short code in a minute. An address gets more, since a whole school may share one.
const (
	codesPerPlayer  = 10
	codesPerAddress = 60
)

func (s *server) mountMatching(d door) {
	const unmet = "invalid_request, party_too_large, rules_not_met"
	register(d, route{http.MethodGet, "/v1/queues/{queue}", "rules", "Read a queue's teams, roles and regions",
		map[int]string{404: "unknown_queue"}}, s.queueRules)
	register(d, route{http.MethodPut, "/v1/me/ready", "answer", "Accept or decline a room",
		map[int]string{409: "no_ready_check"}}, s.ready)
	register(d, route{http.MethodPost, "/v1/me/party", "create_party", "Start a party, unless you are in one",
		map[int]string{403: "banned"}}, s.createParty)
	register(s.limitCodes(d), route{http.MethodPut, "/v1/me/party", "join_party", "Join a party by its code",
		map[int]string{403: "banned", 404: "unknown_party", 409: "party_full", 429: "rate_limited"}}, s.joinParty)
	register(d, route{http.MethodDelete, "/v1/me/party", "leave_party", "Leave your party", nil}, s.leaveParty)
	register(d, route{http.MethodPut, "/v1/me/party/choice", "choose", "Set your hero, roles and pings for your party's tickets",
		map[int]string{409: "no_party", 422: unmet}}, s.choose)
	register(d, route{http.MethodDelete, "/v1/me/party/members/{id}", "kick", "Kick a member from the party that you lead",
		map[int]string{403: "not_leader", 409: "no_party"}}, s.kick)
}

// codeLimits count the tries of short codes, of whatever kind.
type codeLimits struct{ players, addresses *httpd.RateLimit }

func newCodeLimits() codeLimits {
	return codeLimits{httpd.NewRateLimit(codesPerPlayer), httpd.NewRateLimit(codesPerAddress)}
}

// limitCodes returns a players' door for routes that take a short code.
func (s *server) limitCodes(d door) door {
	authenticate := d.guard
	d.guard = func(ctx huma.Context, next func(huma.Context)) {
		authenticate(ctx, func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			var player [16]byte // a RateLimit counts by address, so the id stands as one
			binary.BigEndian.PutUint64(player[:], uint64(playerOf(ctx.Context())))
			if now := time.Now(); s.codes.players.Allow(netip.AddrFrom16(player), now) && s.codes.addresses.Allow(s.Proxies.Origin(r), now) {
				next(ctx)
				return
			}
			w.Header().Set("Retry-After", strconv.Itoa(60/codesPerPlayer))
			httpd.Refuse(w, http.StatusTooManyRequests, protocol.CodeRateLimited,
				"a player may try %d codes a minute, and an address %d", codesPerPlayer, codesPerAddress)
		})
	}
	return d
}

type queuePath struct {
	Queue string `path:"queue"`
}

func (s *server) queueRules(_ context.Context, in *queuePath) (protocol.QueueRules, error) {
	return s.Lobby.Rules(in.Queue)
}

func (s *server) ready(ctx context.Context, in *struct{ Body protocol.Ready }) (protocol.Status, error) {
	return s.Lobby.Answer(ctx, playerOf(ctx), in.Body)
}

func (s *server) createParty(ctx context.Context, _ *struct{}) (protocol.Status, error) {
	return s.Lobby.CreateParty(ctx, playerOf(ctx))
}

func (s *server) joinParty(ctx context.Context, in *struct{ Body protocol.JoinParty }) (protocol.Status, error) {
	if err := checkChoice(&in.Body.Choice); err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.JoinParty(ctx, playerOf(ctx), in.Body)
}

func (s *server) leaveParty(ctx context.Context, _ *struct{}) (protocol.Status, error) {
	return s.Lobby.LeaveParty(ctx, playerOf(ctx))
}

func (s *server) choose(ctx context.Context, in *struct{ Body protocol.Choice }) (protocol.Status, error) {
	if err := checkChoice(&in.Body); err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.Choose(ctx, playerOf(ctx), in.Body)
}

func (s *server) kick(ctx context.Context, in *playerPath) (protocol.Status, error) {
	member, err := parseMember(in.ID)
	if err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.Kick(ctx, playerOf(ctx), member)
}

func parseMember(text string) (store.PlayerID, error) {
	member, ok := store.ParsePlayerID(text)
	if !ok {
		return 0, fmt.Errorf("%w: %.64q is not a player's id", errInvalid, text)
	}
	return member, nil
}

func checkChoice(c *protocol.Choice) (err error) {
	for _, role := range c.Roles {
		if !config.ValidName(role) {
			return fmt.Errorf("%w: %.64q is not the name of a role", errInvalid, role)
		}
	}
	for region, ms := range c.Pings {
		if ms < 0 {
			return fmt.Errorf("%w: the ping of %.64q is %g, and must be 0 or more", errInvalid, region, ms)
		}
	}
	c.Data, err = boundedJSON("data", c.Data, protocol.MaxSeatData)
	return err
}
