package config

import (
	"strings"
	"testing"
	"time"
)

func TestImpossibleMatchingRules(t *testing.T) {
	for keys, want := range map[string]string{
		"max_party: 4":                                      "max_party: 4 is above team_size",
		"roles: [{name: a, count: 1}]":                      "roles: the counts add up to 1, and team_size is 3",
		"roles: [{name: a, count: 1}, {name: a, count: 2}]": `roles[1].name: "a" is listed twice`,
		"roles: [{count: 3}]":                               "roles[0].name: is missing",
		"roles: [tank]":                                     "with the keys name, count",
		"unique_heroes: true, heroes: [1, 2]":               "2 heroes cannot fill a team of 3",
		"regions: [eu, eu]":                                 `regions[1]: "eu" is listed twice`,
		"regions: [west europe]":                            "regions[0]: \"west europe\" must start with",
		"ping: {initial: 300}":                              "ping.initial: 300 is above ping.max",
		"ready_check: {timeout: -1s}":                       "ready_check.timeout: -1s is out of range",
		"ready_check: {timeout: 10s, cooldown: 1h}":         "ready_check.cooldown: 1h is above",
	} {
		_, err := Parse("f", []byte("queues:\n  - {name: q, game: g, team_size: 3, "+keys+"}"))
		if err == nil || !strings.HasPrefix(err.Error(), "f:2: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", keys, err, want)
		}
	}
}

func TestCooldownDoublesUpToItsLimit(t *testing.T) {
	r := DefaultQueue("q", "g").ReadyCheck
	for declines, want := range map[int]time.Duration{1: 30 * time.Second, 2: time.Minute, 5: 8 * time.Minute, 6: 15 * time.Minute, 1 << 30: 15 * time.Minute} {
		if got := r.CooldownAfter(declines); got != want {
			t.Errorf("after %d declines: got %v, want %v", declines, got, want)
		}
	}
}
