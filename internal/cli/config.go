package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/internal/config"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "config", Short: "Work with a configuration file"}
	cmd.AddCommand(&cobra.Command{
		Use:   "check FILE",
		Short: "Check a configuration, and print it with its defaults",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := config.Load(args[0])
			if err != nil {
				return err
			}
			for _, q := range c.Queues {
				if q.Capacity < q.Seats() {
					fmt.Fprintf(cmd.ErrOrStderr(), "warning: queue %s holds %d tickets, so it can never fill its %d seats\n", q.Name, q.Capacity, q.Seats())
				}
			}
			return printConfig(cmd.OutOrStdout(), c)
		},
	})
	return cmd
}

func printConfig(out io.Writer, c config.Config) error {
	fmt.Fprintf(out, "ok: tick %s, node lease %s, %d creates at once with %s each, keeps %d transitions a player, rooms for %s and replays for %s\n\n",
		c.Tick, c.NodeLease, c.Allocation.Concurrency, c.Allocation.Timeout, c.Retention.History, c.Retention.Rooms, c.Retention.Replays)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "QUEUE\tGAME\tTEAMS\tSPLIT\tCAPACITY\tTTL\tHEROES\tWINDOW\tRATING\tSPECTATORS")
	for _, q := range c.Queues {
		heroes := "any"
		if len(q.Heroes) > 0 {
			heroes = fmt.Sprint(q.Heroes)
		}
		w, r := q.Window, q.Rating
		fmt.Fprintf(table, "%s\t%s\t%d of %d\t%s\t%d\t%s\t%s\t%g, +%g every %s, to %g\t%s from %g, K %g, K %g from %g\t%d, %s behind\n",
			q.Name, q.Game, q.Teams, q.TeamSize, q.Split, q.Capacity, q.TicketTTL, heroes,
			w.Initial, w.Step, w.Every, w.Max, r.System, r.Initial, r.K, r.MasterK, r.MasterFrom, q.Spectators.Limit, q.Spectators.Delay)
	}
	return table.Flush()
}
