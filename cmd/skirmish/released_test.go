//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
)

// release is a folder of what one release wrote and offered. If a test of it fails, change the code and never the folder.
type release string

func (r release) path(name string) string { return filepath.Join(string(r), name) }

func eachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Parallel()
	folders, _ := filepath.Glob("../../testdata/release-*")
	if len(folders) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, release(folder)) })
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := run(t.Context(), nil, args...)
	if code != 0 {
		t.Fatalf("%q exited with %d:\n%s%s", args, code, stdout, stderr)
	}
	return stdout
}

func TestAReleasedSQLiteStoreOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) { r.carryOn(t, writeFile(t, readFile(t, r.path("sqlite.db"))), "sqlite") })
}

func TestAReleasedPostgreSQLDumpOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		database := pgtest.Start(t)
		if err := database.Exec(readFile(t, r.path("postgres.sql"))); err != nil {
			t.Fatal(err)
		}
		r.carryOn(t, database.URL(), "postgres")
	})
}

// carryOn wants every recorded answer again, and the match that was running to end rated on a new node.
func (r release) carryOn(t *testing.T, db, kind string) {
	lobby := startServer(t, "lobby", secrets, "lobby", "--config", r.path("skirmish.yaml"), "--db", db)
	audit(t, db)
	var answers map[string]any
	if err := json.Unmarshal([]byte(readFile(t, r.path(kind+".json"))), &answers); err != nil || len(answers) == 0 {
		t.Fatalf("%d answers: %v", len(answers), err)
	}
	for path, then := range answers {
		if lost := missing(path, then, operate[any](lobby, http.MethodGet, path)); lost != "" {
			t.Error(lost)
		}
	}

	startServer(t, "node", secrets, "node", "--lobby", lobby.admin, "--id", "later", "--data", t.TempDir())
	d := &duel{t: t, queue: "relay"}
	d.both(func(ctx context.Context, i int) (err error) {
		d.clients[i] = recordedPlayer(t, lobby, fmt.Sprint("playing-", i))
		if d.rooms[i], err = d.clients[i].Rejoin(ctx); err != nil {
			return err
		}
		t.Cleanup(d.rooms[i].Close)
		for frame := range d.rooms[i].Frames(ctx) {
			for _, input := range frame.Inputs() {
				if string(input) == recordedInput {
					return nil
				}
			}
		}
		return fmt.Errorf("no frame has the input %q", recordedInput)
	})
	d.finish()
	d.wantRated()
	audit(t, db)
}

// missing names a part of then that now lacks. An object may have gained fields.
func missing(path string, then, now any) (lost string) {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		delete(then, "left_ms") // it counts down
		for name, value := range then {
			if lost = missing(path+"."+name, value, fields[name]); lost != "" {
				break
			}
		}
		return lost
	case []any:
		if items, _ := now.([]any); len(items) == len(then) {
			for i := 0; i < len(then) && lost == ""; i++ {
				lost = missing(fmt.Sprintf("%s[%d]", path, i), then[i], items[i])
			}
			return lost
		}
	default:
		if then == now {
			return ""
		}
	}
	return fmt.Sprintf("%s was %v, and is %v", path, then, now)
}

func TestReleasedReplaysOpen(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for queue, command := range replayChecks {
			want := strings.Fields(readFile(t, r.path(queue+".txt")))
			if got := mustRun(t, "replay", command, r.path(queue+".replay")); !inOrder(want, strings.Fields(got)) {
				t.Errorf("%s gave %q, and now:\n%s", queue, want, got)
			}
		}
	})
}

func inOrder(some, all []string) bool {
	for _, word := range all {
		if len(some) > 0 && some[0] == word {
			some = some[1:]
		}
	}
	return len(some) == 0
}

func TestReleasedNamesAndVectorsRemain(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for file, now := range offered(t) {
			for line := range strings.Lines(readFile(t, r.path(file))) {
				if line = strings.TrimSpace(line); !slices.Contains(now, line) {
					t.Errorf("%s: gone or changed: %.200s", file, line)
				}
			}
		}
	})
}

// offered lists what others build on, by the file that records it. Other tests hold these pages and files to the code.
func offered(t *testing.T) map[string][]string {
	find := func(path, pattern string) (lines []string) {
		for _, groups := range regexp.MustCompile(pattern).FindAllStringSubmatch(strings.ReplaceAll(readFile(t, "../../"+path), "\r", ""), -1) {
			lines = append(lines, strings.Join(strings.Fields(strings.Join(groups[1:], " ")), " "))
		}
		if len(lines) == 0 {
			t.Fatalf("%s has nothing like %s", path, pattern)
		}
		return lines
	}
	const exported = `(?m)^  (?:\w+ as )?(\w+),?$`
	return map[string][]string{
		"flags.txt":         flagsOf(t),
		"sdk.txt":           find("web/pages/sdk/skirmish.js", exported),
		"shell.txt":         find("web/pages/sdk/shell.js", exported),
		"room-vectors.txt":  find("docs/room-protocol.md", "(?m)^\\| ([a-z ]+) \\|.*\\| `([0-9a-f ]+)` \\|$"),
		"rudp-vectors.txt":  find("docs/rudp-protocol.md", `(?m)^(\w+) +=((?:\s+[0-9a-f]{2,}\b)+)$`),
		"state-vectors.txt": find("internal/state/vectors/testdata/vectors.jsonl", `(.+)`),
	}
}

var (
	helpCommands = regexp.MustCompile(`(?m)^  ([a-z]+)  +\S`)
	helpFlags    = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
)

// flagsOf lists a command, its flags and the commands below it, as its help shows them.
func flagsOf(t *testing.T, command ...string) []string {
	help, name := mustRun(t, append(slices.Clone(command), "--help")...), strings.Join(append([]string{"skirmish"}, command...), " ")
	lines := []string{name}
	for _, flag := range helpFlags.FindAllStringSubmatch(help, -1) {
		lines = append(lines, name+" "+flag[1])
	}
	_, below, _ := strings.Cut(help, "Commands:\n")
	below, _, _ = strings.Cut(below, "Flags:\n")
	for _, next := range helpCommands.FindAllStringSubmatch(below, -1) {
		if next[1] != "help" && next[1] != "completion" {
			lines = append(lines, flagsOf(t, append(slices.Clone(command), next[1])...)...)
		}
	}
	return lines
}
