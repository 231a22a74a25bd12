package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
)

func replayCommand(games []game.Definition) *cobra.Command {
	cmd := &cobra.Command{Use: "replay", Short: "Work with the recording of a match"}
	cmd.AddCommand(
		onReplay("info FILE", "Describe a replay: its game, players, result and flags", describeReplay),
		onReplay("verify FILE", "Run a replay again, and name the first frame that differs",
			func(out io.Writer, r *replay.Replay) error { return verifyReplay(out, r, games) }),
	)
	return cmd
}

func onReplay(use, short string, run func(io.Writer, *replay.Replay) error) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			content, err := readReplay(args[0])
			if err != nil {
				return err
			}
			r, err := replay.Decode(content)
			if err == nil {
				err = run(cmd.OutOrStdout(), r)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		},
	}
}

func readReplay(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, protocol.MaxReplay+1))
	if len(content) > protocol.MaxReplay {
		return nil, fmt.Errorf("%s: the file is not a replay: it is over the limit of %d MiB", path, protocol.MaxReplay>>20)
	}
	return content, err
}

func verifyReplay(out io.Writer, r *replay.Replay, games []game.Definition) error {
	if r.Start.Mode == wire.StateSync {
		played, err := r.Play()
		if err == nil {
			_, err = fmt.Fprintf(out, "ok: ticks %d to %d and %d events decode, and %d entities are left\n", played.First, played.Last, played.Events, played.Entities)
		}
		return err
	}
	specs, err := gamedef.Specs(games)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(specs, func(spec gamedef.Spec) bool { return spec.Name == r.Start.Game })
	if i < 0 {
		return fmt.Errorf("the file is whole, but this program does not have game %q; verify it with the game's own server", r.Start.Game)
	}
	if specs[i].Rules.New == nil {
		return fmt.Errorf("the file is whole, but %q is a relay game, which only its own clients can run", r.Start.Game)
	}
	sum, err := r.Verify(specs[i])
	if err == nil {
		_, err = fmt.Fprintf(out, "ok: %d frames run, %d checksums match, and the last is %08x\n", len(r.Frames), len(r.Checksums), sum)
	}
	return err
}

func describeReplay(out io.Writer, r *replay.Replay) error {
	start, end := r.Start, r.End
	mode, outcome := "relay lockstep", "void"
	frames, content := len(r.Frames), fmt.Sprintf("%d frames at %d a second, %d with a checksum", len(r.Frames), start.FrameRate, len(r.Checksums))
	switch start.Mode {
	case wire.Verified:
		mode = "verified lockstep"
	case wire.StateSync:
		played, err := r.Play()
		if err != nil {
			return err
		}
		mode, frames = "state sync", played.Last
		content = fmt.Sprintf("ticks %d to %d at %d a second, %d events", played.First, played.Last, start.FrameRate, played.Events)
	}
	if end.Outcome == wire.Finished {
		outcome = "finished"
	}
	length := time.Duration(frames) * time.Second / time.Duration(start.FrameRate)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "game\t%s, %s, logic version %d\n", printable(start.Game), mode, start.LogicVersion)
	if r.Info.RoomID != "" {
		fmt.Fprintf(table, "room\t%s, in queue %s\n", printable(r.Info.RoomID), printable(r.Info.Queue))
		fmt.Fprintf(table, "ended\t%s\n", r.Info.EndedAt.Format(time.RFC3339))
	}
	fmt.Fprintf(table, "seed\t%d\n", start.Seed)
	if len(start.Settings) > 0 {
		fmt.Fprintf(table, "settings\t%s\n", printable(string(start.Settings)))
	}
	fmt.Fprintf(table, "length\t%v: %s\n", length.Round(100*time.Millisecond), content)
	fmt.Fprintf(table, "result\t%s: %s\n", outcome, printable(end.Reason))

	inputs, joiners := map[int]int{}, r.Joiners()
	for i := range r.Frames {
		for _, e := range r.Frame(i + 1).Events {
			if e.Kind == wire.EventInput || e.Kind == wire.EventBotInput && e.Seat < len(start.Seats) && start.Seats[e.Seat].Bot {
				inputs[e.Seat]++
			}
		}
	}
	fmt.Fprintln(table, "\nSEAT\tPLAYER\tNAME\tTEAM\tHERO\tRATING\tINPUTS\tRANK\tNOTES")
	for seat, s := range start.Seats {
		rank, sent := "-", strconv.Itoa(inputs[seat])
		if start.Mode == wire.StateSync { // which records none
			sent = "-"
		}
		if s.Team < len(end.Ranks) {
			rank = strconv.Itoa(end.Ranks[s.Team])
		}
		row := func(notes string) {
			fmt.Fprintf(table, "%d\t%s\t%s\t%d\t%d\t%.0f\t%s\t%s\t%s\n",
				seat, printable(s.PlayerID), printable(cmp.Or(s.Name, "-")), s.Team, s.HeroID, s.Rating, sent, rank, notes)
		}
		for _, joiner := range joiners {
			if joiner.Seat == seat {
				row(fmt.Sprintf("forfeited, and replaced at tick %d", joiner.Tick))
				s = joiner.Player
			}
		}
		row(notesOn(seat, s, end))
	}
	return table.Flush()
}

func notesOn(seat int, s wire.Seat, end wire.End) string {
	var notes []string
	if s.Bot {
		notes = append(notes, "bot")
	}
	if slices.Contains(end.Seats, seat) {
		notes = append(notes, "forfeited")
	}
	for _, flag := range end.Flags {
		switch {
		case flag.Seat != seat:
		case flag.Frame > 0:
			notes = append(notes, fmt.Sprintf("%s at frame %d", flag.Offence.Name(), flag.Frame))
		default:
			notes = append(notes, string(flag.Offence.Name()))
		}
	}
	if seat < len(end.Data) && len(end.Data[seat]) > 0 {
		notes = append(notes, printable(string(end.Data[seat])))
	}
	if notes == nil {
		return "-"
	}
	return strings.Join(notes, ", ")
}

// printable keeps a file's text from steering the terminal.
func printable(text string) string {
	quoted := strconv.QuoteToGraphic(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}
