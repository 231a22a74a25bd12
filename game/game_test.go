package game_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
)

func ExampleRelay() {
	rts := game.Relay("rts", game.Teams(2, 3), game.FrameRate(20))
	fmt.Println(rts.Name())
	// Output: rts
}

func TestTheDefaultQueueTakesTheGamesShape(t *testing.T) {
	q := gamedef.Of(game.Relay("rts", game.Teams(4, 2))).Queue()
	if q.Name != "rts" || q.Game != "rts" || q.Teams != 4 || q.TeamSize != 2 || q.Capacity == 0 {
		t.Fatalf("queue = %+v", q)
	}
}

func TestBadDefinitionsAreNamed(t *testing.T) {
	for want, games := range map[string][]game.Definition{
		"is empty":           {{}},
		`"a b": a name`:      {game.Relay("a b")},
		"frame rate is 0":    {game.Relay("a", game.FrameRate(0))},
		"0 teams of 1":       {game.Relay("a", game.Teams(0, 1))},
		"2 teams of 129":     {game.Relay("a", game.Teams(2, 129))},
		"logic version is 0": {game.Relay("a", game.LogicVersions(1, 0))},
		"match limit is 13h": {game.Relay("a", game.MatchLimit(13*time.Hour))},
		"away limit is 0s":   {game.Relay("a", game.AwayLimit(0))},
		"vote limit is -1s":  {game.Relay("a", game.VoteLimit(-time.Second))},
		"registered twice":   {game.Relay("a"), game.Relay("a")},
	} {
		if _, err := gamedef.Specs(games); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}
