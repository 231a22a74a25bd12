package sqlite

import (
	"fmt"
	"strings"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// Traces names each TABLE.COLUMN that holds a text anywhere. It reads the whole
// database by its schema, so that a test of erasure covers tables that it has never heard of.
func Traces(conn store.Conn, text string) (found []string, err error) {
	var searches []string
	err = conn.Query(`SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY 1, 2`, nil, func(row store.Scanner) error {
		var table, column string
		err := row.Scan(&table, &column)
		searches = append(searches, fmt.Sprintf(`SELECT DISTINCT '%[1]s.%[2]s' FROM %[1]q WHERE instr(CAST(%[2]q AS BLOB), CAST($1 AS BLOB))`, table, column))
		return err
	})
	if err != nil {
		return nil, err
	}
	err = conn.Query(strings.Join(searches, " UNION ALL "), []any{text}, func(row store.Scanner) error {
		found = append(found, "")
		return row.Scan(&found[len(found)-1])
	})
	return found, err
}
