package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/trend"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountOperatorQueues(d door) {
	unknown := map[int]string{404: "unknown_queue"}
	register(d, route{http.MethodGet, "/v1/admin/queues", "list_queues", "List the queues with their size and waits", nil}, s.listQueues)
	register(d, route{http.MethodGet, "/v1/admin/queues/{queue}", "find_queue", "Read a queue with its ratings and its last hour", unknown}, s.findQueue)
	register(d, route{http.MethodGet, "/v1/admin/queues/{queue}/tickets", "list_tickets", "List who waits in a queue, longest first", unknown}, s.listTickets)
}

type queueRecord struct {
	Name             string          `json:"name"`
	Game             string          `json:"game"`
	Teams            int             `json:"teams"`
	TeamSize         int             `json:"team_size"`
	Capacity         int             `json:"capacity"`
	RatingSystem     string          `json:"rating_system" enum:"elo,glicko2,openskill"`
	Settings         json.RawMessage `json:"settings,omitempty" doc:"What the game is given"`
	BotFillMS        int64           `json:"bot_fill_ms,omitempty" doc:"The wait after which bots take the empty seats"`
	Backfill         bool            `json:"backfill,omitempty" doc:"Its rooms may ask for players in their leavers' seats"`
	Matcher          string          `json:"matcher,omitempty" doc:"On PostgreSQL: the name of the lobby that matches it"`
	Nodes            int             `json:"nodes" doc:"Nodes that answer, do not drain and host its game, in one of its regions if it has any"`
	BotNodes         int             `json:"bot_nodes" doc:"Those of them that can play its bots"`
	Waiting          int             `json:"waiting" doc:"Players who are queued"`
	Waits            *trend.Spread   `json:"waits,omitempty" doc:"Seconds that they have waited so far"`
	MatchedIn        *trend.Spread   `json:"matched_in,omitempty" doc:"Seconds that the last 1,000 matched players had waited"`
	MatchedPerMinute int             `json:"matched_per_minute" doc:"Players, in the last minute that was sampled"`
}

func (s *server) showQueue(q *config.Queue, waiting []trend.Player, nodes map[string]alloc.Health, lobbies []store.LobbyStatus) queueRecord {
	trends := s.Lobby.Trends()
	record := queueRecord{
		Name: q.Name, Game: q.Game, Teams: q.Teams, TeamSize: q.TeamSize, Capacity: q.Capacity, BotFillMS: q.BotFill.After.Milliseconds(),
		Backfill: q.Backfill, RatingSystem: q.Rating.System, Settings: json.RawMessage(q.Settings), Matcher: matcherOf(q.Name, lobbies),
		Waiting: len(waiting), Waits: trend.Waits(waiting), MatchedIn: trend.Waits(trends.Recent(q.Name)),
	}
	for _, sample := range trends.History(q.Name, int(time.Minute/trend.Every)) {
		record.MatchedPerMinute += sample.Matched
	}
	for _, games := range hostsOf(q, nodes) {
		if record.Nodes++; games[0].Bots {
			record.BotNodes++
		}
	}
	return record
}

// listQueues goes in the order of the configuration. Its cursor is the name of a page's last queue.
func (s *server) listQueues(ctx context.Context, in *PageQuery) (page[queueRecord], error) {
	queues, paging := store.Page[config.Queue]{Items: s.Lobby.Config().Queues}, in.paging()
	last := slices.IndexFunc(queues.Items, func(q config.Queue) bool { return q.Name == paging.After })
	if last < 0 && paging.After != "" {
		return page[queueRecord]{}, fmt.Errorf("%w: %.64q", store.ErrBadCursor, paging.After)
	}
	if queues.Items = queues.Items[last+1:]; len(queues.Items) > paging.Limit {
		queues.Items, queues.Next = queues.Items[:paging.Limit], queues.Items[paging.Limit-1].Name
	}
	waiting, nodes := s.Lobby.Waiting(), s.Lobby.NodeHealth()
	lobbies, err := s.Lobby.Store().Lobbies(ctx)
	return pageOf(queues, func(q config.Queue) queueRecord { return s.showQueue(&q, waiting[q.Name], nodes, lobbies) }), err
}

type queueQuery struct {
	Queue   string `path:"queue"`
	Samples int    `query:"samples" minimum:"1" maximum:"720" default:"180" doc:"How many of the latest samples to send"`
}

type queueDetail struct {
	Queue    queueRecord         `json:"queue"`
	Rules    protocol.QueueRules `json:"rules"`
	Versions []versionRecord     `json:"versions" doc:"The logic versions that players wait with or nodes name, latest first; of more than 16, those with the most players"`
	Ratings  []trend.Band        `json:"ratings" doc:"A histogram, by rising rating"`
	SampleMS int64               `json:"sample_ms" doc:"The time between samples"`
	History  []trend.Sample      `json:"history" doc:"Oldest first; it starts again with the lobby"`
}

func (s *server) findQueue(ctx context.Context, in *queueQuery) (queueDetail, error) {
	q, err := s.Lobby.Queue(in.Queue)
	if err != nil {
		return queueDetail{}, err
	}
	lobbies, err := s.Lobby.Store().Lobbies(ctx)
	if err != nil {
		return queueDetail{}, err
	}
	waiting, trends := s.Lobby.Waiting()[q.Name], s.Lobby.Trends()
	nodes := s.Lobby.NodeHealth()
	rules, err := s.Lobby.Rules(q.Name)
	return queueDetail{
		Rules: rules, Queue: s.showQueue(q, waiting, nodes, lobbies), Ratings: trend.Histogram(waiting, trends.Recent(q.Name)),
		SampleMS: trend.Every.Milliseconds(), History: trends.History(q.Name, in.Samples),
		Versions: showVersions(q.Game, s.Lobby.WaitingByVersion(q.Name), hostsOf(q, nodes)),
	}, err
}

type ticketsQuery struct {
	PageQuery
	Queue string `path:"queue"`
}

type ticketRecord struct {
	PlayerID     string    `json:"player_id"`
	Name         string    `json:"name,omitempty"`
	QueuedAt     time.Time `json:"queued_at"`
	Rating       float64   `json:"rating"`
	Window       float64   `json:"window" doc:"The largest rating gap that the ticket accepts now"`
	HeroID       int       `json:"hero_id"`
	LogicVersion int       `json:"logic_version"`
	NoBots       bool      `json:"no_bots,omitempty"`
	NoBackfill   bool      `json:"no_backfill,omitempty"`

	Why         match.Reason   `json:"why,omitempty" enum:"too_few_players,party_sizes,window,region,role,hero,no_capacity,matchable" doc:"What keeps the ticket from a room"`
	Party       []string       `json:"party,omitempty" doc:"The players who share the ticket, leader first"`
	Roles       []string       `json:"roles,omitempty" doc:"Missing if the player takes any"`
	Pings       protocol.Pings `json:"pings,omitempty"`
	AllowedPing float64        `json:"allowed_ping,omitempty" doc:"In a queue that has regions: the most milliseconds that the ticket accepts now"`
}

func (s *server) listTickets(ctx context.Context, in *ticketsQuery) (page[ticketRecord], error) {
	q, err := s.Lobby.Queue(in.Queue)
	if err != nil {
		return page[ticketRecord]{}, err
	}
	players, err := s.Lobby.Store().Tickets(ctx, q.Name, in.paging())
	ids := make([]store.PlayerID, len(players.Items))
	for i, p := range players.Items {
		ids[i] = p.ID
	}
	reasons := s.Lobby.WhyWaiting(ids...)
	return pageOf(players, func(p store.Player) ticketRecord {
		k := p.Ticket
		who, _ := s.Lobby.Store().Record(ctx, p.ID) // the list is of use without a name
		record := ticketRecord{
			PlayerID: p.ID.String(), Name: who.Name, QueuedAt: k.QueuedAt, Rating: k.Rating, Window: q.Window.At(time.Since(k.QueuedAt)),
			HeroID: k.HeroID, LogicVersion: k.LogicVersion, NoBots: k.NoBots, NoBackfill: k.NoBackfill,
			Why: reasons[p.ID], Party: idsAsText(k.Party), Roles: k.Roles, Pings: k.Pings,
		}
		if len(q.Regions) > 0 {
			record.AllowedPing = q.Ping.At(time.Since(k.QueuedAt))
		}
		return record
	}), err
}

func idsAsText(ids []store.PlayerID) (texts []string) {
	for _, id := range ids {
		texts = append(texts, id.String())
	}
	return texts
}
