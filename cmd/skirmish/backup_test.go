package main

import (
	"errors"
	"os"
	"strings"
	"testing"
)

// This follows the runbook.
func TestARestoredBackupDoesNotPlayAnEndedMatchAgain(t *testing.T) {
	t.Parallel()
	c := startCluster(t, relayQueue, 1)
	d := startDuel(t, c.lobby)
	if _, stderr, code := run(t.Context(), nil, "db", "backup", "--db", c.db, "--to", c.db+".copy"); code != 0 {
		t.Fatal(stderr)
	}
	d.finish()
	d.wantRated()

	c.lobby.kill()
	if err := errors.Join(os.RemoveAll(c.db+"-wal"), os.RemoveAll(c.db+"-shm"), os.Rename(c.db+".copy", c.db)); err != nil {
		t.Fatal(err)
	}
	if got := audit(t, c.db); !strings.Contains(got, auditedRooms(1, c.lobby)+" (1 live) and 0 ratings") {
		t.Fatal(got)
	}
	c.lobby.args = append(c.lobby.args, "--config", writeFile(t, relayQueue+"resume: {limit: 0}"))
	c.lobby.start()
	until(t, "the match has ended again", func() bool { return c.lobby.metric(`skirmish_lobby_results_total{outcome="resume_limit"}`) == 1 })
	if got := audit(t, c.db); !strings.Contains(got, auditedRooms(1, c.lobby)+" (0 live) and 0 ratings") || strings.Contains(c.lobby.log(), "room resumed") {
		t.Error(got)
	}
}
