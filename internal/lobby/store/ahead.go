package store

import (
	"regexp"
	"strings"
	"sync"
)

// On a database across a network, each read costs the writer a round trip, during which no lobby
// can write. So a write may say beforehand which rows it will read, and the rows for a whole
// batch are asked for together. This changes only when a row is read, never what is found.

// lookup reads at most one row of a table. Its first argument is the table's key column.
type lookup[V any] struct {
	table, query string
	scan         func(Scanner, *V) error
}

// keyColumns are those of the tables that have lookups.
var keyColumns = map[string]string{
	"players": "id", "profiles": "player_id", "ratings": "player_id", "checkpoints": "room_id", "results": "room_id",
}

// ahead is the rows that a transaction has asked for and not written since. It is nil without a Pipeline.
type ahead struct {
	Pipeline
	// answers is by table and then by key.
	answers map[string]map[any][]*answer
}

type answer struct {
	query string
	// rest is the lookup's second argument, if it has one.
	rest any
	// row is a *V once it has come, and stays nil if there is none.
	row        any
	unreadable bool
}

func newAhead(p Pipeline) *ahead {
	if p == nil {
		return nil
	}
	return &ahead{p, map[string]map[any][]*answer{}}
}

// ask sends for a row that get may want.
func (l lookup[V]) ask(t *tx, args ...any) {
	if t.ahead == nil || t.err != nil || l.asked(t, args) != nil {
		return
	}
	a := &answer{query: l.query, rest: args[len(args)-1]}
	if t.ahead.answers[l.table] == nil {
		t.ahead.answers[l.table] = map[any][]*answer{}
	}
	byKey := t.ahead.answers[l.table]
	byKey[args[0]] = append(byKey[args[0]], a)
	t.err = t.ahead.Ask(l.query, args, func(row Scanner) error {
		value := new(V)
		a.row, a.unreadable = value, l.scan(row, value) != nil // that is for the write that wants it to find
		return nil
	})
}

func (l lookup[V]) asked(t *tx, args []any) *answer {
	if t.ahead != nil {
		for _, a := range t.ahead.answers[l.table][args[0]] {
			if a.query == l.query && a.rest == args[len(args)-1] {
				return a
			}
		}
	}
	return nil
}

func (l lookup[V]) get(t *tx, args ...any) (row V, found bool) {
	a := l.asked(t, args)
	if a != nil && t.err == nil {
		t.err = t.ahead.Await()
	}
	if a == nil || a.unreadable || t.err != nil {
		return one(t, l.scan, l.query, args...)
	}
	if a.row == nil {
		return row, false
	}
	return *a.row.(*V), true
}

// forget drops the answers that a statement may outdate: those of one key if it plainly writes only that, and else its table's.
func (a *ahead) forget(statement string, args []any) {
	if a == nil || len(a.answers) == 0 {
		return
	}
	switch to := targetOf(statement); {
	case to.table == "":
		clear(a.answers)
	case to.keyed:
		delete(a.answers[to.table], args[0])
	default:
		delete(a.answers, to.table)
	}
}

// target is the table that a statement writes. It is keyed if only rows whose key column is $1 can change.
type target struct {
	table string
	keyed bool
}

var (
	writesTo = regexp.MustCompile(`^(?:INSERT INTO|UPDATE|DELETE FROM) (\w+)`)
	// targets is bounded, as the statements are constants.
	targets sync.Map
)

func targetOf(statement string) (to target) {
	if known, ok := targets.Load(statement); ok {
		return known.(target)
	}
	if match := writesTo.FindStringSubmatch(statement); match != nil {
		key := keyColumns[match[1]]
		inserts := strings.HasPrefix(statement, match[0]+" ("+key+",") && strings.Contains(statement, "VALUES ($1,")
		to = target{match[1], key != "" && (inserts || strings.HasSuffix(statement, "WHERE "+key+" = $1"))}
	}
	targets.Store(statement, to)
	return to
}

// askPlayer is ask for a player who is not in memory.
func (t *tx) askPlayer(id PlayerID) {
	if t.ahead == nil {
		return
	}
	if _, found := t.recent.player(id); !found {
		playerRow.ask(t, int64(id))
	}
}

// askSeats is askPlayer for each player of a room.
func (t *tx) askSeats(r *Room) {
	for _, seat := range r.Seats {
		if !seat.IsBot() {
			t.askPlayer(seat.Player)
		}
	}
}
