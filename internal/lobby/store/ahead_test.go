package store

import "testing"

type countingPipeline struct{ asked int }

func (p *countingPipeline) Ask(string, []any, func(Scanner) error) error { p.asked++; return nil }
func (p *countingPipeline) Await() error                                 { return nil }

func TestAWriteOutdatesWhatWasAskedAhead(t *testing.T) {
	const one, other = int64(1), int64(2)
	for statement, wantKept := range map[string]int{
		`UPDATE players SET banned = TRUE WHERE id = $1`:     2,
		`UPDATE profiles SET name = '' WHERE player_id = $1`: 1,
		`DELETE FROM profiles WHERE player_id = $1`:          1,
		setName: 1,
		`UPDATE profiles SET name = '' WHERE player_id <> $1`:           0,
		`UPDATE profiles SET name = '' WHERE TRUE OR player_id = $1`:    0,
		`INSERT INTO profiles (name, player_id) VALUES ($1, $2)`:        0,
		`WITH gone AS (DELETE FROM profiles) DELETE FROM players`:       0,
		`INSERT INTO profiles (player_id, name) SELECT id, $1 FROM any`: 0,
	} {
		pipeline := &countingPipeline{}
		tx := &tx{ahead: newAhead(pipeline)}
		askBoth := func() {
			profileRow.ask(tx, one)
			profileRow.ask(tx, other)
		}
		askBoth()
		tx.ahead.forget(statement, []any{one})
		otherKept := profileRow.asked(tx, []any{other}) != nil
		askBoth()
		if kept := 4 - pipeline.asked; kept != wantKept || otherKept != (wantKept > 0) {
			t.Errorf("%d answers outlived %s, want %d", kept, statement, wantKept)
		}
	}
}
