package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
