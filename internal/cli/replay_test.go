package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
)

func TestReplayCommands(t *testing.T) {
	whole, err := os.ReadFile("../../examples/tanks/testdata/duel.replay")
	if err != nil {
		t.Fatal(err)
	}
	edited := func(edit func(*replay.Replay)) []byte {
		r, _ := replay.Decode(whole)
		edit(r)
		file, _ := r.Encode()
		return file
	}
	flagged := edited(func(r *replay.Replay) {
		r.Start.Seats[0].PlayerID = "\x1b[2J"
		r.Start.Seats[1].Name, r.Start.Seats[1].Bot, r.Start.Settings = "李\tÅ", true, []byte(`{"map":1}`)
		r.End.Data = []json.RawMessage{[]byte(`{"hits":3}`)}
		r.End.Flags = []wire.Flag{{Seat: 1, Offence: wire.Desync, Frame: 45}}
	})
	for _, c := range []struct {
		command string
		file    []byte
		code    int
		want    string
	}{
		{"info", whole, 0, "tanks, verified lockstep, logic version 1"},
		{"info", flagged, 0, "desync at frame 45"},
		{"info", flagged, 0, `\x1b[2J`},
		{"info", flagged, 0, `李\tÅ`},
		{"info", flagged, 0, `bot, desync`},
		{"info", flagged, 0, `{"map":1}`},
		{"info", flagged, 0, `{"hits":3}`},
		{"info", whole[:100], 1, "truncated: it has 100 of"},
		{"verify", whole, 0, "checksums match"},
		{"verify", edited(func(r *replay.Replay) { r.Checksums[41].Sum++ }), 1, "frame 42 differs"},
		{"verify", edited(func(r *replay.Replay) { r.Start.LogicVersion = 7 }), 1, `logic version 7, but this program has "tanks" at logic version 1`},
		{"verify", edited(func(r *replay.Replay) { r.Start.Game = "chess" }), 1, `does not have game "chess"`},
		{"verify", edited(func(r *replay.Replay) { r.Start.Game = "relay" }), 1, "only its own clients"},
	} {
		path := filepath.Join(t.TempDir(), "match.replay")
		if err := os.WriteFile(path, c.file, 0o600); err != nil {
			t.Fatal(err)
		}
		var output strings.Builder
		code := Run(t.Context(), "skirmish", []string{"replay", c.command, path}, Streams{Out: &output, Err: &output}, []game.Definition{game.Relay("relay"), tanks.Game})
		if code != c.code || !strings.Contains(output.String(), c.want) {
			t.Errorf("%s = %d, %s; want %d with %q", c.command, code, &output, c.code, c.want)
		}
	}
}
