package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

func auditCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "audit --db PATH_OR_URL",
		Short: "Check the promises against a store, also while it is in use",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := openDatabaseReadOnly(address)
			if err != nil {
				return err
			}
			defer db.Close()
			out := cmd.OutOrStdout()
			census, err := store.Audit(db.Readers[0], func(finding string) { fmt.Fprintln(out, finding) })
			if err != nil {
				return fmt.Errorf("reading the store: %w", err)
			}
			checked := fmt.Sprintf("%d players, %d rooms (%d live) and %d ratings", census.Players, census.Rooms, census.LiveRooms, census.Ratings)
			if census.Findings > 0 {
				return fmt.Errorf("offences: %d, among %s", census.Findings, checked)
			}
			fmt.Fprintln(out, "clean:", checked)
			return nil
		},
	}
	cmd.Flags().StringVar(&address, "db", "", "the lobby's `PATH_OR_URL`: a SQLite file or a postgres:// URL")
	require(cmd, "db")
	return cmd
}
