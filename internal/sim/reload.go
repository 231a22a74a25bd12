package sim

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
)

const (
	reload       fault = "queues reloaded"
	removedQueue fault = "removed queue"
	changedRules fault = "parties or a hero are forbidden for a while"
)

// editConfig is the file of an operator who may have changed their mind about the first queue.
func (w *world) editConfig(c config.Config) config.Config {
	switch {
	case w.strikes(removedQueue, 1):
		c.Queues = c.Queues[1:]
	case c.Queues[0].MaxParty > 1 && w.strikes(changedRules, 1):
		c = withoutParties(c)
	case w.strikes(changedRules, 0.3):
		c.Queues = slices.Clone(c.Queues)
		c.Queues[0].Heroes = []int{1, 2}
	}
	return c
}

func withoutParties(c config.Config) config.Config {
	c.Queues = slices.Clone(c.Queues)
	c.Queues[0].MaxParty = 1
	return c
}

// editLasts is how soon the operator puts the file back.
func (w *world) editLasts() time.Duration { return 2*w.lobby.config.NodeLease + 4*time.Second }

// strikeReload sends one lobby SIGHUP, while the tasks that it has just planned are under way.
func (w *world) strikeReload(l *lobbyProcess, weight float64) {
	if !l.alive || !w.strikes(reload, weight) {
		return
	}
	edited := w.editConfig(l.config)
	l.after(w.between(0, 15*time.Millisecond), func() {
		l.reload(edited)
		l.after(w.editLasts(), func() { l.reload(l.config) })
	})
}

func (l *lobbyProcess) reload(c config.Config) {
	l.note("reloads its queues")
	l.SetQueues(c.Queues)
	l.wake()
}
