package postgres

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

func TestTheTwoSchemasAgree(t *testing.T) {
	db := mustOpen(t, newURL(t))
	file, err := sqlite.OpenMemory()
	check(t, err)
	defer file.Close()
	// Each line is in SQLite's words, so a text column with the wrong collation or a narrow integer shows too.
	for name, queries := range map[string][2]string{
		"column": {
			`SELECT t.name || '.' || c.name || ' ' || c.type || iif(c."notnull" OR c.pk, ' NOT NULL', '') || coalesce(' DEFAULT ' || c.dflt_value, '')
				FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`,
			`SELECT table_name || '.' || column_name || ' ' || CASE
					WHEN data_type IN ('bigint', 'boolean') OR column_name = 'shift' THEN 'INTEGER'
					WHEN data_type = 'text' AND collation_name = 'C' THEN 'TEXT'
					WHEN data_type = 'bytea' THEN 'BLOB' WHEN data_type = 'double precision' THEN 'REAL' ELSE data_type END
				|| CASE is_nullable WHEN 'NO' THEN ' NOT NULL' ELSE '' END || coalesce(' DEFAULT ' || replace(replace(column_default, '::text', ''), 'false', '0'), '')
				FROM information_schema.columns WHERE table_schema = current_schema() AND table_name NOT LIKE 'skirmish%'`,
		},
		"index": {
			`SELECT t.name || iif(i."unique", ' unique', '') || iif(i.partial, ' partial', '') || ' ' || (SELECT group_concat(name, ', ') FROM pragma_index_info(i.name))
				FROM sqlite_schema t, pragma_index_list(t.name) i WHERE t.type = 'table' AND i.origin <> 'pk' AND i.name <> 'action_reasons'
				UNION ALL SELECT t.name || ' unique ' || group_concat(c.name, ', ' ORDER BY c.pk)
				FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.pk GROUP BY t.name`,
			`SELECT tablename || CASE WHEN indexdef LIKE '% UNIQUE %' THEN ' unique' ELSE '' END || CASE WHEN indexdef LIKE '% WHERE %' THEN ' partial' ELSE '' END
				|| ' ' || replace(substring(indexdef FROM '\((.*?)\)'), '"', '')
				FROM pg_indexes WHERE schemaname = current_schema() AND tablename NOT LIKE 'skirmish%' AND indexname <> 'action_reasons'`,
		},
	} {
		agree(t, name, column(t, file.Writer, queries[0]), column(t, db.Writer, queries[1]))
	}
	theirs := os.DirFS("../sqlite")
	agree(t, "migration", glob(t, theirs), glob(t, migrations))
	agree(t, "condition", conditions(t, theirs), conditions(t, migrations))
}

func agree(t *testing.T, kind string, inSQLite, inPostgres []string) {
	t.Helper()
	if len(inSQLite) == 0 {
		t.Errorf("found no %s", kind)
	}
	for _, item := range slices.Concat(inSQLite, inPostgres) {
		if !slices.Contains(inPostgres, item) {
			t.Errorf("only SQLite has the %s %s", kind, item)
		} else if !slices.Contains(inSQLite, item) {
			t.Errorf("only PostgreSQL has the %s %s", kind, item)
		}
	}
}

func glob(t *testing.T, in fs.FS) []string {
	names, err := fs.Glob(in, "migrations/*.sql")
	check(t, err)
	return names
}

var condition = regexp.MustCompile(`(?m)^CREATE (?:UNIQUE )?INDEX (\w+) .* (WHERE .*);|^ +(CHECK .*|WHEN '.*)`)

// conditions are those of checks and partial indexes, which both schemas spell alike.
func conditions(t *testing.T, in fs.FS) (found []string) {
	for _, name := range glob(t, in) {
		script, err := fs.ReadFile(in, name)
		check(t, err)
		for _, parts := range condition.FindAllStringSubmatch(string(script), -1) {
			found = append(found, strings.Join(parts[1:], " "))
		}
	}
	return found
}
