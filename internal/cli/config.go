package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/gamedef"
)

func configCommand(games []game.Definition) *cobra.Command {
	cmd := &cobra.Command{Use: "config", Short: "Work with a configuration file"}
	cmd.AddCommand(&cobra.Command{
		Use:   "check FILE",
		Short: "Check a configuration, and print it with its defaults",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := loadConfig(args[0], games)
			if err != nil {
				return err
			}
			for _, doubt := range doubts(c, games) {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", doubt)
			}
			return printConfig(cmd.OutOrStdout(), c)
		},
	})
	return cmd
}

// loadConfig also checks the file against the games that this program knows. Others may be on a node elsewhere.
func loadConfig(path string, games []game.Definition) (config.Config, error) {
	c, err := config.Load(path)
	for i, q := range c.Queues {
		for _, definition := range games {
			if spec := gamedef.Of(definition); spec.Name == q.Game {
				for _, misfit := range misfits(&q, spec) {
					err = errors.Join(err, fmt.Errorf("%s: queues[%d]%s", path, i, misfit))
				}
			}
		}
	}
	return c, err
}

// doubts says what is valid in a configuration, and yet may leave its players waiting for ever.
func doubts(c config.Config, games []game.Definition) (all []string) {
	for _, q := range c.Queues {
		if q.Capacity < q.Seats() {
			all = append(all, fmt.Sprintf("queue %s holds %d tickets, so it can never fill its %d seats", q.Name, q.Capacity, q.Seats()))
		}
		if !slices.ContainsFunc(games, func(d game.Definition) bool { return gamedef.Of(d).Name == q.Game }) {
			all = append(all, fmt.Sprintf("this binary does not have the game %s, so the players of queue %s wait for a node that does", q.Game, q.Name))
		}
	}
	return all
}

// misfits says what keeps a game from being played in a queue, each from the field at fault.
func misfits(q *config.Queue, spec gamedef.Spec) (all []string) {
	if q.BotFill.After > 0 && !spec.PlaysBots() {
		all = append(all, fmt.Sprintf(".bot_fill: %q %s; remove the setting from queue %q", q.Game, spec.WhyNoBots(), q.Name))
	}
	if q.Backfill && spec.Kind != gamedef.StateSync {
		all = append(all, fmt.Sprintf(".backfill: %q is lockstep, and only state sync takes players in a running match; remove the setting from queue %q", q.Game, q.Name))
	}
	if spec.CheckQueue != nil {
		if err := spec.CheckQueue(q.Teams, q.TeamSize, append([]byte(nil), q.Settings...)); err != nil {
			all = append(all, fmt.Sprintf(": %q refuses queue %q: %v", q.Game, q.Name, err))
		}
	}
	return all
}

func describeBotFill(fill config.BotFill) string {
	switch {
	case fill.After == 0:
		return "never"
	case fill.Rated:
		return fmt.Sprintf("after %s, rated", fill.After)
	}
	return fmt.Sprintf("after %s, unrated", fill.After)
}

func describeRules(q *config.Queue) string {
	var rules []string
	if q.MaxParty > 1 {
		rules = append(rules, fmt.Sprint("parties of up to ", q.MaxParty))
	}
	if len(q.Roles) > 0 {
		rules = append(rules, q.Composition())
	}
	if q.UniqueHeroes {
		rules = append(rules, "unique heroes")
	}
	if len(q.Regions) > 0 {
		rules = append(rules, fmt.Sprintf("%s within %g to %g ms", strings.Join(q.Regions, ", "), q.Ping.Initial, q.Ping.Widest()))
	}
	if q.ReadyCheck.Timeout > 0 {
		rules = append(rules, fmt.Sprint("ready check of ", q.ReadyCheck.Timeout))
	}
	if q.Backfill {
		rules = append(rules, "backfill")
	}
	if q.PrivateRooms.Enabled {
		rules = append(rules, "private rooms")
	}
	return cmp.Or(strings.Join(rules, "; "), "none")
}

func describeRating(r config.Rating) string {
	switch r.System {
	case config.Glicko2:
		return fmt.Sprintf("glicko2 from %g ±%.4g, volatility %g, tau %g", r.Initial, r.Deviation, r.Volatility, r.Tau)
	case config.OpenSkill:
		return fmt.Sprintf("openskill from %g ±%.4g, beta %.4g, tau %.4g", r.Initial, r.Deviation, r.Beta, r.Tau)
	}
	return fmt.Sprintf("elo from %g, K %g, K %g from %g", r.Initial, r.K, r.MasterK, r.MasterFrom)
}

func printConfig(out io.Writer, c config.Config) error {
	fmt.Fprintf(out, "ok: tick %s, node lease %s, %d creates at once with %s each, keeps %d transitions a player, rooms for %s, replays for %s and actions for %s\n\n",
		c.Tick, c.NodeLease, c.Allocation.Concurrency, c.Allocation.Timeout, c.Retention.History, c.Retention.Rooms, c.Retention.Replays, c.Retention.Actions)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "QUEUE\tGAME\tTEAMS\tSPLIT\tCAPACITY\tTTL\tHEROES\tWINDOW\tRATING\tSPECTATORS\tBOTS\tRULES")
	for _, q := range c.Queues {
		heroes := "any"
		if len(q.Heroes) > 0 {
			heroes = fmt.Sprint(q.Heroes)
		}
		w, r := q.Window, q.Rating
		fmt.Fprintf(table, "%s\t%s\t%d of %d\t%s\t%d\t%s\t%s\t%g, +%g every %s, to %g\t%s\t%d, %s behind\t%s\t%s\n",
			q.Name, q.Game, q.Teams, q.TeamSize, q.Split, q.Capacity, q.TicketTTL, heroes,
			w.Initial, w.Step, w.Every, w.Max, describeRating(r), q.Spectators.Limit, q.Spectators.Delay, describeBotFill(q.BotFill), describeRules(&q))
	}
	return table.Flush()
}
