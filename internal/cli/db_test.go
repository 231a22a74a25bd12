package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

func wantRun(t *testing.T, code int, says string, args ...string) {
	t.Helper()
	var out strings.Builder
	if got := Run(t.Context(), "skirmish", args, Streams{Out: &out, Err: &out}, nil); got != code || !strings.Contains(out.String(), says) || strings.Contains(out.String(), "hunter2") {
		t.Errorf("%q exited with %d, want %d and %q without the password:\n%s", args, got, code, says, &out)
	}
}

func TestALiveStoreReachesPostgreSQLByWayOfABackup(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL() + "&password=hunter2"
	live, backup := filepath.Join(t.TempDir(), "live.db"), filepath.Join(t.TempDir(), "backup.db")
	db, err := sqlite.Open(live)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Writer.Exec(`INSERT INTO players (id, device_hash, state, cause, revision, version) VALUES (71, x'01', 'idle', '', 1, 1)`); err != nil {
		t.Fatal(err)
	}
	wantRun(t, 1, "a lobby is using it", "db", "copy", "--from", live, "--to", url)
	wantRun(t, 1, "no Skirmish store", "audit", "--db", url)
	wantRun(t, 0, "wrote "+backup, "db", "backup", "--db", live, "--to", backup)
	wantRun(t, 1, "exists", "db", "backup", "--from", live, "--to", backup)
	wantRun(t, 0, "copied 1 rows", "db", "copy", "--from", backup, "--to", url)
	wantRun(t, 1, "not empty", "db", "copy", "--from", backup, "--to", url)
	wantRun(t, 0, "clean: 1 players", "audit", "--db", url)
}

func TestAMisplacedAddressIsExplainedWithoutItsPassword(t *testing.T) {
	const url = "postgres://game:hunter2@/db?host=/nowhere"
	for _, address := range []string{"mysql://game:hunter2@db/game", "host=db password=hunter2", "postgres:/game:hunter2@db", "game:hunter2@db/game", `"` + url + `"`} {
		wantRun(t, 1, "starts with postgres://", "audit", "--db", address)
	}
	wantRun(t, 2, "unknown command", "audit", url)
	wantRun(t, 2, "unknown command", "db", "postgres:///db?password=hunter2")
	wantRun(t, 1, "is empty", "db", "backup", "--db", "", "--to", "file")
	wantRun(t, 1, "pg_dump", "db", "backup", "--db", url, "--to", "file")
	wantRun(t, 1, "db copy", "db", "backup", "--db", "file", "--to", url)
	wantRun(t, 1, "must be a SQLite file", "db", "copy", "--from", url, "--to", "file")
}
