package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/internal/bots"
)

func botsCommand() *cobra.Command {
	var o bots.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bots",
		Short: "Play matches with real clients, to try a server or to load it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if min(o.Players, o.Matches, o.Frames, o.Hero, o.LogicVersion) < 1 {
				return usagef("--players, --matches, --frames, --hero and --logic-version must be above 0")
			}
			o.Progress = cmd.ErrOrStderr()
			summary, err := bots.Run(cmd.Context(), o)
			if err == nil && summary.Errors > 0 {
				err = fmt.Errorf("%d errors, the first: %s", summary.Errors, summary.FirstErrors[0])
			}
			if asJSON {
				return errors.Join(err, json.NewEncoder(cmd.OutOrStdout()).Encode(summary))
			}
			summary.Print(cmd.OutOrStdout())
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Lobby, "lobby", "http://"+lobbyListen, "the URL of the lobby's player listener")
	flags.StringVar(&o.Queue, "queue", "relay", "the queue to play in")
	flags.IntVar(&o.Players, "players", 10, "how many clients; a multiple of the queue's room size")
	flags.IntVar(&o.Matches, "matches", 1, "rounds, in each of which every client plays one match")
	flags.IntVar(&o.Frames, "frames", bots.DefaultFrames, "how long a relay match lasts")
	flags.StringVar(&o.Transport, "transport", "", "how to reach rooms: websocket")
	flags.IntVar(&o.Hero, "hero", 1, "the hero id on each ticket")
	flags.IntVar(&o.LogicVersion, "logic-version", 1, "the logic version on each ticket")
	flags.DurationVar(&o.Patience, "patience", bots.DefaultPatience, "how long nobody may be playing before the run fails")
	flags.BoolVar(&asJSON, "json", false, "print the summary as one JSON object")
	return cmd
}
