package config

import (
	"strings"
	"testing"
	"time"
)

func parseQueue(keys string) (Config, error) {
	return Parse("f", []byte("queues:\n- name: q\n  game: g\n  "+keys))
}

func TestSettingsBecomeJSON(t *testing.T) {
	long := strings.Repeat("x", 2000)
	for text, want := range map[string]Settings{
		``:   ``,
		`{}`: `{}`,
		`{Map: dunes, n: 3, f: 1.50, id: 12345678901234567890123, e: 1e3, on: True, none: ~}`: `{"Map":"dunes","n":3,"f":1.50,"id":12345678901234567890123,"e":1e3,"on":true,"none":null}`,
		`{a: "3", b: 'true', c: no, d: 010, e: !!str 5, f: .inf, 7: 2026-01-02}`:              `{"a":"3","b":"true","c":"no","d":"010","e":"5","f":".inf","7":"2026-01-02"}`,
		`{a: 0x10, b: .5, c: +2, d: 1_000}`:                                                   `{"a":16,"b":0.5,"c":2,"d":1000}`,
		`{a: &x {地图: [1, [], "é\n"]}, b: {<<: *x, c: 2}}`:                                     `{"a":{"地图":[1,[],"é\n"]},"b":{"c":2,"地图":[1,[],"é\n"]}}`,
		"\n    rows: |\n      ..#\n      " + long + "\n":                                      Settings(`{"rows":"..#\n` + long + `\n"}`),
	} {
		if c, err := parseQueue("settings: " + text); err != nil || c.Queues[0].Settings != want {
			t.Errorf("%s gives %+v, %v", text, c.Queues, err)
		}
	}
}

func TestEachRatingSystemHasItsOwnDefaults(t *testing.T) {
	c, err := parseQueue("window: {max: 20}\n  rating: {tau: 0, system: openskill}\n- {name: r, game: g, rating: {system: glicko2, deviation: 200}}")
	if err != nil {
		t.Fatal(err)
	}
	open, glicko := c.Queues[0], c.Queues[1]
	if open.Rating != (Rating{System: OpenSkill, Initial: 25, Deviation: 25.0 / 3, Beta: 25.0 / 6}) || open.Window != (Window{3.5, 1.75, 5 * time.Second, 20}) {
		t.Errorf("got %+v", open)
	}
	if glicko.Rating != (Rating{System: Glicko2, Initial: 1500, Deviation: 200, Volatility: 0.06, Tau: 0.5}) || glicko.Window.Max != 400 {
		t.Errorf("got %+v", glicko)
	}
}

func TestMistakesInAStudiosKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"settings: {map: D\xfcne}": "save the file as UTF-8",
		"settings: dunes":          `4: queues[0].settings: "dunes" is not a section`,
		"settings: {a: &a " + strings.Repeat("x", 9000) + ", b: *a}": "limit of 16384 bytes",
		"rating: {system: glicko2, k: 20}":                           "rating.k: means nothing to glicko2",
		"rating: {tau: 1}":                                           "rating.tau: means nothing to elo",
		"rating: {system: openskill, deviation: 0}":                  "rating.deviation: 0 is out of range",
		"\nlogin: {device: false}":                                   "5: login.device: is false",
		"\nlogin: {jwt: {jwks_url: id.example.com}}":                 "is not a URL",
		"\nlogin: {jwt: {jwks_url: 'https://a', audience: b}}":       "login.jwt.issuer: is missing",
		"\nlogin: {jwt: {jwks_url: 'https://a', issuer: b}}":         "login.jwt.audience: is missing",
		"\nlogin: {jwt: {algorithms: [HS256]}}":                      `"HS256" is not allowed`,
	} {
		if _, err := parseQueue(keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gives %v, want %q", keys, err, want)
		}
	}
}
