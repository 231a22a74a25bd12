package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Role is one part of a team's composition.
type Role struct {
	Name  string `yaml:"name"`
	Count int    `yaml:"count"`
}

// ReadyCheck makes players accept a room before a node is asked to host it. Each room stores a copy, as JSON.
type ReadyCheck struct {
	// Timeout is how long players have to accept. Zero asks nobody.
	Timeout time.Duration `json:"timeout" yaml:"timeout"`
	// Cooldown follows a first decline, and doubles with each further one up to MaxCooldown.
	Cooldown    time.Duration `json:"cooldown" yaml:"cooldown"`
	MaxCooldown time.Duration `json:"max_cooldown" yaml:"max_cooldown"`
	// Forgive is how long after a cooldown's end the count of declines starts again.
	Forgive time.Duration `json:"forgive" yaml:"forgive"`
}

// CooldownAfter is how long a player may not queue after that many declines.
func (r ReadyCheck) CooldownAfter(declines int) time.Duration {
	cooldown := r.Cooldown
	for ; declines > 1 && 0 < cooldown && cooldown < r.MaxCooldown; declines-- {
		cooldown *= 2
	}
	return min(cooldown, r.MaxCooldown)
}

// AllowsHero reports whether a player may choose that hero.
func (q *Queue) AllowsHero(id int) bool { return len(q.Heroes) == 0 || slices.Contains(q.Heroes, id) }

// RoleIndex returns a role's place in Roles, or -1.
func (q *Queue) RoleIndex(name string) int {
	return slices.IndexFunc(q.Roles, func(r Role) bool { return r.Name == name })
}

// Composition is a team's roles in words, such as "1 tank, 4 damage".
func (q *Queue) Composition() string {
	var parts []string
	for _, role := range q.Roles {
		parts = append(parts, fmt.Sprintf("%d %s", role.Count, role.Name))
	}
	return strings.Join(parts, ", ")
}

func (q *Queue) checkMatching(fail checker) {
	if fail.integer("max_party", q.MaxParty, 1, protocol.MaxParty) && q.MaxParty > q.TeamSize && q.TeamSize > 0 {
		fail("max_party", fmt.Sprintf("%d is above team_size, which is %d; a party stays on one team", q.MaxParty, q.TeamSize))
	}
	if q.UniqueHeroes && len(q.Heroes) > 0 && len(q.Heroes) < q.TeamSize {
		fail("unique_heroes", fmt.Sprintf("%d heroes cannot fill a team of %d without a repeat; list more heroes", len(q.Heroes), q.TeamSize))
	}
	q.checkRoles(fail)
	fail.labels("regions", "", q.Regions, protocol.MaxRegions)
	fail.window("ping", q.Ping, protocol.MaxPing)

	r := q.ReadyCheck
	if r.Timeout != 0 {
		fail.duration("ready_check.timeout", r.Timeout, maxTimeout)
	}
	if r.Cooldown != 0 {
		fail.duration("ready_check.cooldown", r.Cooldown, maxWait)
	}
	fail.duration("ready_check.max_cooldown", r.MaxCooldown, maxWait)
	fail.duration("ready_check.forgive", r.Forgive, maxWait)
	if r.Cooldown > r.MaxCooldown && r.Cooldown <= maxWait && r.MaxCooldown > 0 {
		fail("ready_check.cooldown", fmt.Sprintf("%s is above ready_check.max_cooldown, which is %s; lower the one or raise the other", brief(r.Cooldown), brief(r.MaxCooldown)))
	}
}

func (q *Queue) checkRoles(fail checker) {
	names, seats, counted := make([]string, len(q.Roles)), 0, true
	for i, role := range q.Roles {
		names[i], seats = role.Name, seats+role.Count
		counted = fail.integer(item("roles", i)+".count", role.Count, 1, protocol.MaxSeats/2) && counted
	}
	fail.labels("roles", ".name", names, protocol.MaxRoles)
	if len(q.Roles) > 0 && counted && seats != q.TeamSize {
		fail("roles", fmt.Sprintf("the counts add up to %d, and team_size is %d; make them equal", seats, q.TeamSize))
	}
}

// labels checks a list of names that must differ.
func (fail checker) labels(list, field string, names []string, most int) {
	if len(names) > most {
		fail(list, fmt.Sprintf("%d %s are more than the limit of %d", len(names), list, most))
		return
	}
	for i, name := range names {
		switch key := item(list, i) + field; {
		case name == "":
			fail(key, "is missing; write a name")
		case slices.Contains(names[:i], name):
			fail(key, quote(name)+" is listed twice; remove one")
		default:
			fail.name(key, name)
		}
	}
}

func (fail checker) window(key string, w Window, most float64) {
	initialOK := fail.number(key+".initial", w.Initial, 0, most)
	fail.number(key+".step", w.Step, 0, most)
	fail.duration(key+".every", w.Every, maxWait)
	if fail.number(key+".max", w.Max, 0, most) && initialOK && w.Initial > w.Max {
		fail(key+".initial", fmt.Sprintf("%s is above %s.max, which is %s; lower the one or raise the other", decimal(w.Initial), key, decimal(w.Max)))
	}
}
