package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Limits on values. Each is far above real use, and is there to catch a slip of the hand.
const (
	maxQueues      = 1000
	maxName        = 64 // what a ticket's queue field holds
	maxCapacity    = 10_000_000
	maxHeroes      = 10_000
	maxHeroID      = math.MaxInt32 // what a ticket's hero_id field holds
	maxConcurrency = 10_000
	maxResumes     = 100
	maxHistory     = 1_000_000
	maxSpectators  = 1000
	maxWindow      = 1_000_000_000 // leaves room to write "anyone" as a row of nines

	minDuration  = time.Millisecond // leases are sent in milliseconds
	maxTick      = time.Hour
	maxDelay     = time.Hour
	maxTimeout   = time.Hour
	maxWait      = 30 * 24 * time.Hour // of a lease, a ticket's life and a window's step
	maxRetention = 100 * 365 * 24 * time.Hour
)

// safeName matches what can stand unescaped in a URL's path and in a metric's label.
var safeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// ValidName reports whether a queue, a role or a region may have that name.
func ValidName(name string) bool { return len(name) <= maxName && safeName.MatchString(name) }

// Validate reports every impossible value of a configuration that was built in
// code, one to a line. Parse and Load have done so already.
func (c Config) Validate() error {
	var errs []error
	c.check(func(key, text string) { errs = append(errs, fmt.Errorf("%s: %s", key, text)) })
	return errors.Join(errs...)
}

// checker is told of each impossible value, by its key, such as queues[0].teams.
type checker func(key, text string)

func (c Config) check(fail checker) {
	fail.duration("tick", c.Tick, maxTick)
	fail.duration("node_lease", c.NodeLease, maxWait)
	fail.integer("allocation.concurrency", c.Allocation.Concurrency, 1, maxConcurrency)
	fail.duration("allocation.timeout", c.Allocation.Timeout, maxTimeout)
	fail.integer("resume.limit", c.Resume.Limit, 0, maxResumes)
	fail.duration("resume.timeout", c.Resume.Timeout, maxTimeout)
	fail.integer("retention.history", c.Retention.History, 1, maxHistory)
	fail.duration("retention.rooms", c.Retention.Rooms, maxRetention)
	fail.duration("retention.replays", c.Retention.Replays, maxRetention)
	fail.duration("retention.actions", c.Retention.Actions, maxRetention)
	c.Login.check(fail)
	switch n := len(c.Queues); {
	case n == 0:
		fail("queues", "there is no queue; add one, such as queues: [{name: duel, game: relay}]")
	case n > maxQueues:
		fail("queues", fmt.Sprintf("%d queues are more than the limit of %d", n, maxQueues))
		return
	}
	named := map[string]string{}
	for i, q := range c.Queues {
		key := item("queues", i)
		if first, taken := named[q.Name]; taken && q.Name != "" {
			fail(key+".name", fmt.Sprintf("duplicate queue %s, also the name of %s; rename one", quote(q.Name), first))
		}
		named[q.Name] = key
		q.check(func(field, text string) { fail(key+"."+field, text) })
	}
}

func (q *Queue) check(fail checker) {
	fail.name("name", q.Name)
	fail.name("game", q.Game)
	teamsOK := fail.integer("teams", q.Teams, 2, protocol.MaxSeats)
	if fail.integer("team_size", q.TeamSize, 1, protocol.MaxSeats/2) && teamsOK && q.Seats() > protocol.MaxSeats {
		fail("team_size", fmt.Sprintf("%d teams of %d make %d seats, more than the limit of %d", q.Teams, q.TeamSize, q.Seats(), protocol.MaxSeats))
	}
	fail.integer("capacity", q.Capacity, 1, maxCapacity)
	fail.duration("ticket_ttl", q.TicketTTL, maxWait)
	fail.heroes(q.Heroes)

	q.checkMatching(fail)
	q.checkPrivateRooms(fail)
	fail.window("window", q.Window, maxWindow)
	if q.Split != Balanced && q.Split != Snake {
		fail("split", fmt.Sprintf("%s is not a split; use %s or %s", quote(string(q.Split)), Balanced, Snake))
	}

	q.Rating.check(fail)

	if q.Spectators.Delay != 0 {
		fail.duration("spectators.delay", q.Spectators.Delay, maxDelay)
	}
	fail.integer("spectators.limit", q.Spectators.Limit, 0, maxSpectators)

	if q.BotFill.After != 0 {
		fail.duration("bot_fill.after", q.BotFill.After, maxWait)
	} else if q.BotFill.Rated {
		fail("bot_fill.rated", "has no effect without bot_fill.after; add a wait, such as after: 10s")
	}
}

func (fail checker) name(key, name string) {
	switch {
	case name == "":
		fail(key, "is missing; every queue needs a name and a game")
	case !safeName.MatchString(name):
		fail(key, quote(name)+" must start with an ASCII letter or digit, and hold only those, '.', '_' and '-'")
	case len(name) > maxName:
		fail(key, fmt.Sprintf("%s has %d characters, more than the limit of %d", quote(name), len(name), maxName))
	}
}

func (fail checker) heroes(ids []int) {
	if len(ids) > maxHeroes {
		fail("heroes", fmt.Sprintf("%d heroes are more than the limit of %d; an empty list allows any", len(ids), maxHeroes))
		return
	}
	listed := map[int]bool{}
	for i, id := range ids {
		if key := item("heroes", i); fail.integer(key, id, 1, maxHeroID) && listed[id] {
			fail(key, fmt.Sprintf("%d is listed twice; remove one", id))
		}
		listed[id] = true
	}
}

func (fail checker) integer(key string, v, low, high int) bool {
	return fail.unless(low <= v && v <= high, key, strconv.Itoa(v), strconv.Itoa(low), strconv.Itoa(high))
}

func (fail checker) number(key string, v, low, high float64) bool {
	return fail.unless(low <= v && v <= high, key, decimal(v), decimal(low), decimal(high))
}

func (fail checker) positive(key string, v, high float64) {
	fail.unless(0 < v && v <= high, key, decimal(v), "above 0", decimal(high))
}

func (fail checker) duration(key string, v, high time.Duration) {
	fail.unless(minDuration <= v && v <= high, key, brief(v), brief(minDuration), brief(high))
}

func (fail checker) unless(ok bool, key, value, low, high string) bool {
	if !ok {
		fail(key, fmt.Sprintf("%s is out of range; it must be from %s to %s", value, low, high))
	}
	return ok
}

func item(key string, i int) string { return key + "[" + strconv.Itoa(i) + "]" }

// decimal writes a number as people do, without an exponent unless it is vast.
func decimal(v float64) string { return strconv.FormatFloat(v, 'g', 15, 64) }

// brief writes 720h for 720h0m0s.
func brief(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// quote makes a user's text safe and short enough for one line of a message.
func quote(text string) string {
	const most = maxName + 16
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return strconv.Quote(text)
}
