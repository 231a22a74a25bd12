package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/bots"
)

// defaultRebind lets even a match of two seconds see a move.
const defaultRebind = time.Second

func botsCommand(games []game.Definition) *cobra.Command {
	o := bots.Options{Games: games}
	var asJSON bool
	var loss, rebind, authorities string
	cmd := &cobra.Command{
		Use:   "bots",
		Short: "Play matches with real clients, to try a server or to load it",
		Args: func(cmd *cobra.Command, args []string) error {
			if rebind == "true" && len(args) == 1 { // "--rebind 2s" parses as a bare flag and an argument
				rebind, args = args[0], nil
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if min(o.Players, o.Matches, o.Frames, o.Hero, o.Party) < 1 || cmd.Flags().Changed("logic-version") && o.LogicVersion < 1 {
				return usagef("--players, --matches, --frames, --hero, --party and --logic-version must be above 0")
			}
			if err := readNetwork(&o.Network, loss, rebind); err != nil {
				return usageError{err}
			}
			trust, err := loadTrust(authorities)
			if err != nil {
				return err
			}
			o.TLS, o.Progress = trust.Config(), cmd.ErrOrStderr()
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
	flags.StringVar(&o.Lobby, "lobby", "http://"+lobbyListen, "the `URL` of the lobby's player listener, or those of several lobbies with commas between")
	flags.StringVar(&o.Queue, "queue", firstQueue(games), "the `QUEUE` to play in")
	flags.IntVar(&o.Players, "players", 10, "how many clients; a multiple of the queue's room size")
	flags.IntVar(&o.Matches, "matches", 1, "rounds, in each of which every client plays one match")
	flags.IntVar(&o.Frames, "frames", bots.DefaultFrames, "how long a relay match lasts")
	flags.StringVar((*string)(&o.Transport), "transport", "", "the `TRANSPORT`: udp or websocket, and never the other (default: udp, then websocket if that gets no answer)")
	flags.StringVar(&loss, "loss", "0", "the `SHARE` of UDP packets to drop in each direction: 0.2 or 20%")
	flags.DurationVar(&o.Latency, "latency", 0, "the delay to add to UDP packets in each direction, such as 50ms")
	flags.StringVar(&rebind, "rebind", "", "move each bot to a new UDP port once a second, or once each `INTERVAL`: --rebind=2s")
	flags.Lookup("rebind").NoOptDefVal = "true"
	flags.DurationVar(&o.Disconnect, "disconnect", 0, "cut each bot's connection, or restart its client, about this often during a match, such as 3s")
	flags.IntVar(&o.Hero, "hero", 1, "the hero id on each ticket, unless the queue wants different ones")
	flags.IntVar(&o.Party, "party", 1, "how many clients queue together; it must divide the queue's team size")
	flags.IntVar(&o.LogicVersion, "logic-version", 0, "the logic version on each ticket (default: the latest of the game with the queue's name, or 1)")
	flags.DurationVar(&o.Patience, "patience", bots.DefaultPatience, "how long nobody may be playing before the run fails")
	addAuthoritiesFlag(flags, &authorities)
	flags.BoolVar(&asJSON, "json", false, "print the summary as one JSON object")
	return cmd
}

// firstQueue is the first that serve offers without a configuration.
func firstQueue(games []game.Definition) string {
	if len(games) == 0 {
		return "relay"
	}
	return games[0].Name()
}

// readNetwork completes n from the flags that people write in several forms, and checks it.
func readNetwork(n *bots.Network, loss, rebind string) (err error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(loss), "%")
	if n.Loss, err = strconv.ParseFloat(strings.TrimSpace(number), 64); err != nil {
		return fmt.Errorf("--loss is %q, and must be a share such as 0.2 or 20%%", loss)
	}
	if percent {
		n.Loss /= 100
	} else if n.Loss >= 1 {
		return fmt.Errorf("--loss is %s, and must be under 1; write a percentage like 20%%", number)
	}
	switch rebind {
	case "", "false":
	case "true":
		n.Rebind = max(defaultRebind, n.ShortestRebind())
	default:
		if n.Rebind, err = time.ParseDuration(rebind); err != nil {
			return fmt.Errorf("--rebind is %q, and must be bare or an interval such as 2s", rebind)
		}
	}
	return n.Validate()
}
