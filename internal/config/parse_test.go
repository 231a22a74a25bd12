package config

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const everyKey = `# Every key, none at its default. Café.
tick: 50ms
node_lease: 1m
allocation: {concurrency: 3, timeout: 1.5s}
resume: {limit: 5, timeout: 1m}
retention:
  history: 10   # transitions
  rooms: 24h
  replays: 1h
  actions: 2h
queues:
  - name: ranked-5v5
    game: arena
    teams: 3
    team_size: 5
    capacity: 2_000
    ticket_ttl: 10s
    heroes: [1, 2, 30]
    window: {initial: 0, step: 12.5, every: 1s, max: 1e3}
    split: snake
    rating: {system: elo, initial: -5, k: 40, master_k: 10, master_from: 2000}
    spectators: {delay: 0s, limit: 4}
    bot_fill: {after: 8s, rated: Yes}
    max_party: 3
    roles: [{name: tank, count: 1}, {name: damage, count: 4}]
    regions: [eu, us-east]
    ping: {initial: 40, step: 10, every: 2s, max: 150}
    ready_check: {timeout: 12s, cooldown: 1m, max_cooldown: 1h, forgive: 2h}
    private_rooms: {enabled: true, limit: 50, ttl: 1h, min_players: 2}
`

func encodeUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func wantConfig(t *testing.T, text string, want Config) {
	t.Helper()
	if got, err := Parse("f.yaml", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%q\n got %+v, %v\nwant %+v", text, got, err, want)
	}
}

func TestEveryKeyHoweverItIsSaved(t *testing.T) {
	want := Config{
		Tick: 50 * time.Millisecond, NodeLease: time.Minute,
		Allocation: Allocation{3, 1500 * time.Millisecond}, Retention: Retention{10, 24 * time.Hour, time.Hour, 2 * time.Hour},
		Resume: Resume{5, time.Minute}, Login: Login{Device: true},
		Queues: []Queue{{
			Name: "ranked-5v5", Game: "arena", Teams: 3, TeamSize: 5, Capacity: 2000, TicketTTL: 10 * time.Second,
			Heroes: []int{1, 2, 30}, Window: Window{0, 12.5, time.Second, 1000}, Split: Snake, Rating: Rating{System: Elo, Initial: -5, K: 40, MasterK: 10, MasterFrom: 2000},
			Spectators: Spectators{0, 4}, BotFill: BotFill{8 * time.Second, true},
			MaxParty: 3, Roles: []Role{{"tank", 1}, {"damage", 4}}, Regions: []string{"eu", "us-east"},
			Ping: Window{40, 10, 2 * time.Second, 150}, ReadyCheck: ReadyCheck{12 * time.Second, time.Minute, time.Hour, 2 * time.Hour},
			PrivateRooms: PrivateRooms{true, 50, time.Hour, 2},
		}},
	}
	windows := strings.ReplaceAll(everyKey, "\n", "\r\n")
	for _, text := range []string{
		everyKey, windows, "\ufeff" + windows, strings.ReplaceAll(everyKey, "\n", "\r"),
		encodeUTF16("\ufeff"+windows, binary.LittleEndian), encodeUTF16("\ufeff"+windows, binary.BigEndian),
		encodeUTF16(windows, binary.LittleEndian), encodeUTF16(windows, binary.BigEndian),
		strings.ReplaceAll(everyKey, "é", "\xe9"), strings.ReplaceAll(everyKey, " ", "\u00a0"),
		strings.TrimSpace(everyKey), strings.ReplaceAll(everyKey, "\n", " \t\n\n"), strings.ReplaceAll(everyKey, ": ", ":\t"),
		"---\n" + everyKey + "...\n", "%YAML 1.2\n---\n" + everyKey, everyKey + "---\n# nothing more\n",
	} {
		wantConfig(t, text, want)
	}
}

func TestWhatIsLeftOutKeepsItsDefault(t *testing.T) {
	want := Default(DefaultQueue("q", "g"))
	for _, text := range []string{
		"queues: [{name: q, game: g}]",
		`{"queues": [{"name": "q", "game": "g", "teams": "2", "heroes": []}]}`,
		"allocation:\nretention: {}\nqueues:\n- name: q\n  window:\n    # max: 1\n  heroes:\n  rating: ~\n  game: !!str g\n",
	} {
		wantConfig(t, text, want)
	}
	want.Allocation.Timeout, want.Queues[0].Window.Max = time.Second, 100
	wantConfig(t, "allocation: {timeout: 1s}\nqueues:\n  - {name: q, game: g, window: {initial: 100, max: 100}}\n", want)
}

func TestNamesAndNumbersAreReadAsWritten(t *testing.T) {
	q := DefaultQueue("007", "true")
	q.Capacity = 10
	wantConfig(t, "queues: [{name: 007, game: true, capacity: 010}]", Default(q))
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	a := DefaultQueue("a", "g")
	a.TeamSize, a.Window.Max = 5, 900
	b, c := a, a
	b.Name, b.TeamSize = "b", 2
	c.Name, c.Teams = "c", 4
	wantConfig(t, `
x-wide: &wide {max: 900}
x-four: &four {teams: 4, team_size: 1}
queues:
  - &a
    name: a
    game: &game g
    team_size: 5
    window: *wide
  - team_size: 2
    <<: *a
    name: b
  - {<<: [*a, *four], name: c, game: *game}
`, Default(a, b, c))
}

func inQueue(line string) string { return "queues:\n  - name: q\n    game: g\n    " + line + "\n" }

func aliasBomb(form string) string {
	text := "x-0: &a0 {a: 1}\n"
	for i := range 40 {
		text += fmt.Sprintf("x-%d: &a%[1]d "+form+"\n", i+1, i)
	}
	return text
}

// mistakes maps a file to the start of its one error, after the file's name.
var mistakes = map[string]string{
	"":                                      "1: queues: there is no queue",
	"tick: 1s\nqueues: []":                  "2: queues: there is no queue",
	"hello":                                 `1: "hello" is not a section`,
	"queus: [{name: q, game: g}]":           `1: unknown key "queus"; did you mean queues?`,
	"queues:\n  name: q":                    "1: queues: a section is not a list",
	"queues:\n  - duel":                     `2: queues[0]: "duel" is not a section`,
	"queues:\n\n  - name: q":                "3: queues[0].game: is missing",
	"queues: [{nmae: q, game: g}]":          `1: queues[0]: unknown key "nmae"; did you mean name?`,
	"queues: [{name: a/b, game: g}]":        `1: queues[0].name: "a/b" must start with`,
	"queues: [{name: .., game: g}]":         `1: queues[0].name: ".." must start with`,
	`queues: [{name: "a\n", game: g}]`:      `1: queues[0].name: "a\n" must start with`,
	"queues: [{name: [a], game: g}]":        "1: queues[0].name: a list is not a name",
	"queues:\n\t- name: q":                  `2: "- name: q" is not valid YAML`,
	"queues: [{name: q, game: g}":           `1: "queues: [{name: q, game: g}" is not valid YAML`,
	"#\nPK\x03\x04":                         "2: holds the control character U+0003",
	"queues: &q [*q]":                       `1: the alias "*q" has no anchor`,
	"queues: !include more.yaml":            `1: the tag "!include" is not supported`,
	inQueue("teamSize: 2"):                  `4: queues[0]: unknown key "teamSize"; did you mean team_size?`,
	inQueue("colour: red"):                  `4: queues[0]: unknown key "colour"; the keys here are name, game,`,
	inQueue("initial: 5"):                   `4: queues[0]: unknown key "initial"; it belongs under window or under rating`,
	inQueue("teams: 1"):                     "4: queues[0].teams: 1 is out of range; it must be from 2 to 256",
	inQueue("teams: two"):                   `4: queues[0].teams: "two" is not a whole number`,
	inQueue("teams: 2.5"):                   `4: queues[0].teams: "2.5" is not a whole number`,
	inQueue("teams:"):                       "4: queues[0].teams: an empty value is not a whole number",
	inQueue("teams: 99999999999999999999"):  `4: queues[0].teams: "99999999999999999999" is out of range`,
	inQueue("teams: 3\n    team_size: 100"): "5: queues[0].team_size: 3 teams of 100 make 300 seats, more than the limit of 256",
	inQueue("capacity: 0"):                  "4: queues[0].capacity: 0 is out of range",
	inQueue("capacity: 100.000"):            `4: queues[0].capacity: "100.000" is not a whole number`,
	inQueue("ticket_ttl: 30"):               `4: queues[0].ticket_ttl: "30" has no unit; write 30ms, 30s,`,
	inQueue("ticket_ttl: 2d"):               `4: queues[0].ticket_ttl: "2d" is not a duration`,
	inQueue("ticket_ttl: -1s"):              "4: queues[0].ticket_ttl: -1s is out of range; it must be from 1ms to 720h",
	inQueue("heroes:\n    - 1\n    - 0"):    "6: queues[0].heroes[1]: 0 is out of range",
	inQueue("heroes: [4, 4]"):               "4: queues[0].heroes[1]: 4 is listed twice",
	inQueue("heroes: [x]"):                  `4: queues[0].heroes[0]: "x" is not a whole number`,
	inQueue("window: {max: .inf}"):          `4: queues[0].window.max: ".inf" is not a finite number`,
	inQueue("window: {step: NaN}"):          `4: queues[0].window.step: "NaN" is not a finite number`,
	inQueue("window: {step: -1}"):           "4: queues[0].window.step: -1 is out of range",
	inQueue("window: {every: 0s}"):          "4: queues[0].window.every: 0s is out of range",
	inQueue("window: {max: 50}"):            "4: queues[0].window.initial: 100 is above window.max, which is 50",
	inQueue("split: fair"):                  `4: queues[0].split: "fair" is not a split; use balanced or snake`,
	inQueue("rating: {system: x}"):          `4: queues[0].rating.system: "x" is not a rating system`,
	inQueue("rating: {k: 0}"):               "4: queues[0].rating.k: 0 is out of range",
	inQueue("game: h"):                      `4: duplicate key "game", already set on line 3`,
	inQueue("<<: 5"):                        `4: << cannot merge "5"`,
	inQueue("\n  - {name: q, game: h}"):     `5: queues[1].name: duplicate queue "q", also the name of queues[0]`,
	inQueue("\n---\ntick: 1s"):              "6: a second document starts here",
	inQueue("\n---\n---\ntick: 1s"):         "7: a second document starts here",
	aliasBomb("[*a%[2]d, *a%[2]d]"):         `17: with "*a15", aliases stand for more than the limit`,
	aliasBomb("{a: *a%[2]d, b: *a%[2]d}"):   `17: with "*a15", aliases stand for more than the limit`,
	strings.Repeat("[", 1000):               "1: is nested deeper than the limit of 16",
	strings.Repeat("- ", 1000):              "1: is nested deeper than the limit of 16",

	strings.Repeat("a: 1\n", 2000):                               "1001: the section has more than the limit of 1000 keys",
	strings.Repeat("a: ", 1000):                                  "1: is nested deeper than the limit of 16",
	strings.Repeat("k", 300) + ": 1":                             `1: "` + strings.Repeat("k", 80) + `…" is longer than any key or value`,
	"queues: [{game: g, name: " + strings.Repeat("n", 65) + "}]": `1: queues[0].name: "` + strings.Repeat("n", 65) + `" has 65 characters`,
}

func TestEachMistakeIsNamedOnceWithItsLine(t *testing.T) {
	for text, want := range mistakes {
		_, err := Parse("f.yaml", []byte(text))
		if err == nil || !strings.HasPrefix(err.Error(), "f.yaml:"+want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.100q\n got %v\nwant f.yaml:%s", text, err, want)
		}
	}
}

func TestAllMistakesAreReportedInTheOrderOfTheFile(t *testing.T) {
	_, err := Parse("f", []byte("tick: 0s\r\n# note\r\n\r\ntock: 1\r\ntick: 1s\r\n"+inQueue("teams: x")))
	if got := regexp.MustCompile(`(?m)^f:\d+`).FindAllString(fmt.Sprint(err), -1); fmt.Sprint(got) != "[f:1 f:4 f:5 f:9]" {
		t.Errorf("got %v", err)
	}
	_, err = Parse("f", []byte(inQueue("heroes: ["+strings.Repeat("x, ", maxProblems+6)+"x]")))
	if !strings.HasSuffix(fmt.Sprint(err), "\nf: and 7 more problems") {
		t.Errorf("got %v", err)
	}
}

func TestTheMostQueuesFitTheOtherLimits(t *testing.T) {
	head, queue, _ := strings.Cut(everyKey, "queues:\n")
	var queues strings.Builder
	for i := range maxQueues {
		queues.WriteString(strings.Replace(queue, "5v5", fmt.Sprint(i), 1))
	}
	if c, err := Parse("f", []byte(head+"queues:\n"+queues.String())); err != nil || len(c.Queues) != maxQueues {
		t.Errorf("got %d queues, %v", len(c.Queues), err)
	}
	if _, err := Parse("f", []byte(strings.Repeat("-\n", maxTokens+1))); !strings.HasPrefix(fmt.Sprint(err), "f:250001: the file passes the limit") {
		t.Errorf("got %v", err)
	}
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "skirmish.yaml")
	if _, err := Load(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	for size, want := range map[int]string{maxFileSize: "<nil>", maxFileSize + 1: path + ": the file is larger than the limit of 1048576 bytes"} {
		if err := os.WriteFile(path, []byte(everyKey+strings.Repeat("#", size-len(everyKey))), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); fmt.Sprint(err) != want {
			t.Errorf("%d bytes: got %v, want %s", size, err, want)
		}
	}
}

func TestValidate(t *testing.T) {
	c := Default(DefaultQueue("q", "g"))
	if err := c.Validate(); err != nil {
		t.Fatal(err)
	}
	c.Tick, c.Queues[0].Window.Max = 0, math.NaN()
	want := "tick: 0s is out of range; it must be from 1ms to 1h\nqueues[0].window.max: NaN is out of range; it must be from 0 to 1000000000"
	if err := c.Validate(); fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyKey))
	for text := range mistakes {
		f.Add([]byte(text))
	}
	located := regexp.MustCompile(`^f:([1-9]\d*:| and \d+ more| the file is larger) `)
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse("f", data)
		if err == nil {
			if err := c.Validate(); err != nil {
				t.Fatalf("accepted, but %v", err)
			}
			return
		}
		for line := range strings.Lines(err.Error()) {
			if !located.MatchString(line) {
				t.Fatalf("%q names no line", line)
			}
		}
	})
}
