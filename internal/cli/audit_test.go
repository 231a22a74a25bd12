package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

func TestAuditNamesEachOffenderAndFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	db, err := sqlite.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Writer.Exec(`INSERT INTO rating_changes (player_id, ladder, change, cause, at) VALUES (71, 'q', 1500, '', 0), (72, 'q', 1400, '', 0)`); err != nil {
		t.Fatal(err)
	}
	var out, errs strings.Builder
	code := Run(t.Context(), "skirmish", []string{"audit", "--db", path}, Streams{Out: &out, Err: &errs}, nil)
	if code != 1 || !strings.Contains(out.String(), "player 71") || !strings.Contains(out.String(), "player 72") || !strings.Contains(errs.String(), "offences: 2") {
		t.Errorf("exited with %d:\n%s%s", code, &out, &errs)
	}
}
