package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skirmish/skirmish/internal/lobby/store/postgres"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

func dbCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "db", Short: "Back up a SQLite store, or move it to PostgreSQL"}
	cmd.AddCommand(dbBackupCommand(), dbCopyCommand())
	return cmd
}

func dbBackupCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:   "backup --db PATH --to PATH",
		Short: "Copy a SQLite store to a new file, also while it is in use",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case postgres.IsURL(from):
				return errors.New("this backs up a SQLite file; back up PostgreSQL with pg_dump")
			case postgres.IsURL(to):
				return errors.New("a backup is a file; db copy moves a store to PostgreSQL")
			case to == "":
				return usagef("--to is empty")
			}
			if err := errors.Join(checkPath(from), checkPath(to)); err != nil {
				return err
			}
			size, err := sqlite.Backup(from, to)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "wrote %s, %d bytes\n", to, size)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&from, "db", "", "the `PATH` of the lobby's SQLite file; --from is the same")
	cmd.Flags().StringVar(&to, "to", "", "the `PATH` of the file to make")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "from" {
			return "db"
		}
		return pflag.NormalizedName(name)
	})
	require(cmd, "db", "to")
	return cmd
}

func dbCopyCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:   "copy --from PATH --to URL",
		Short: "Copy a SQLite store into an empty PostgreSQL database, all or nothing",
		Long:  "Copy a SQLite store into an empty PostgreSQL database, all or nothing.\nStop the store's lobby first. The file is not changed.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if postgres.IsURL(from) || !postgres.IsURL(to) {
				return errors.New("--from must be a SQLite file and --to a postgres:// URL; db backup copies a file, and pg_dump a PostgreSQL database")
			}
			if err := checkPath(from); err != nil {
				return err
			}
			return copyStore(cmd, from, to)
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the `PATH` of the SQLite file")
	cmd.Flags().StringVar(&to, "to", "", "the postgres:// `URL`")
	require(cmd, "from", "to")
	return cmd
}

func copyStore(cmd *cobra.Command, from, to string) error {
	db, err := sqlite.OpenIdle(from)
	if errors.Is(err, sqlite.ErrInUse) {
		return fmt.Errorf("database %s: a lobby is using it, and what it writes from now on would be left behind; stop it, or rehearse on a file from db backup", from)
	} else if err != nil {
		return err
	}
	defer db.Close()
	source := postgres.Source{Conn: db.Readers[0]}
	if source.Tables, err = sqlite.Tables(source); err != nil {
		return err
	}
	total, err := postgres.Copy(cmd.Context(), source, to, func(table string, rows int64) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%12d %s\n", rows, table)
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "copied %d rows of %d tables\n", total, len(source.Tables))
	}
	return err
}
