package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby"
)

// reloader returns what reads the lobby's file again, and puts its queues in force if all of it is valid.
func (p *process) reloader(l *lobby.Lobby, s lobbySetup) func() {
	stale := promauto.With(p.metrics).NewGauge(prometheus.GaugeOpts{
		Name: "skirmish_lobby_config_stale", Help: "1 if the last reload refused the file, so that older queues are in force.",
	})
	return func() {
		if s.configPath == "" {
			p.log.Warn("there is nothing to reload without --config")
			return
		}
		next, err := loadConfig(s.configPath, s.games)
		if err == nil {
			err = checkSameGames(s.configPath, l.Config(), &next)
		}
		if err != nil {
			stale.Set(1)
			for fault := range strings.Lines(err.Error()) {
				p.log.Error("not reloaded, so the old queues stay in force", "error", strings.TrimSpace(fault))
			}
			return
		}
		stale.Set(0)
		diff := config.Compare(l.Config(), &next)
		l.SetQueues(next.Queues)
		p.log.Info("queues reloaded", "added", diff.Added, "changed", diff.Changed, "removed", diff.Removed)
		p.warnOf(next, s.games)
		if len(diff.Others) > 0 {
			p.log.Warn("these settings changed too, and need a restart", "settings", diff.Others)
		}
	}
}

// checkSameGames refuses to give a queue another game. Tickets name only their queue,
// so its players would be sent to a match that their client cannot play, and forfeit it.
func checkSameGames(path string, old, next *config.Config) (err error) {
	for i, q := range next.Queues {
		if was := old.Queue(q.Name); was != nil && was.Game != q.Game {
			err = errors.Join(err, fmt.Errorf("%s: queues[%d].game: the players of queue %s have come for %s; give %s a queue of another name", path, i, q.Name, was.Game, q.Game))
		}
	}
	return err
}

func (p *process) warnOf(c config.Config, games []game.Definition) {
	for _, doubt := range doubts(c, games) {
		p.log.Warn(doubt)
	}
}
