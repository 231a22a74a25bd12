package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/examples/arena"
	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
)

func TestBotFillIsRefusedWhereThisProgramKnowsThatNoBotCanPlay(t *testing.T) {
	games := []game.Definition{game.Relay("relay"), tanks.Game}
	for name, refused := range map[string]bool{"relay": true, "tanks": false, "elsewhere": false} {
		path := filepath.Join(t.TempDir(), "skirmish.yaml")
		if err := os.WriteFile(path, []byte("queues: [{name: q, game: "+name+", bot_fill: {after: 5s}}]"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := loadConfig(path, games); (err != nil) != refused || refused && !strings.Contains(err.Error(), `queues[0].bot_fill: "relay" is a relay game`) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheDefaultQueuesFillAsTheirGamesAsk(t *testing.T) {
	c, err := configFor("", []game.Definition{game.Relay("relay"), tanks.Game})
	if err != nil || c.Queues[0].BotFill.After != 0 || c.Queues[1].BotFill.After != 5*time.Second || c.Queues[1].BotFill.Rated {
		t.Errorf("got %+v, %v", c.Queues, err)
	}
}

func TestAGameRefusesAQueueThatItCannotBePlayedIn(t *testing.T) {
	for fields, want := range map[string]string{
		"settings: {goal: 5}": "<nil>",
		"settings: {gaol: 5}": `queues[0]: "arena" refuses queue "q": the arena's settings are seconds and goal: json: unknown field "gaol"`,
		"teams: 3":            "for 2 teams, not 3",
	} {
		path := filepath.Join(t.TempDir(), "skirmish.yaml")
		if err := os.WriteFile(path, []byte("queues: [{name: q, game: arena, "+fields+"}]"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := loadConfig(path, []game.Definition{arena.Game}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}
