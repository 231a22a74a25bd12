package cli

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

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
		if len(diff.Others) > 0 {
			p.log.Warn("these settings changed too, and need a restart", "settings", diff.Others)
		}
	}
}
