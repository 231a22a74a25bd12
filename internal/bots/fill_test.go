package bots

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
)

func TestALonePlayerMeetsTheGamesBotUnrated(t *testing.T) {
	players, ctx := newPlayers(t, serve(t), client.Options{}), patient(t)
	room := seat(t, "practice", players)[0]
	session := newSession[*tanks.World, tanks.Input](t, room, fastTanks, false)
	var playing sync.WaitGroup
	playOut(t, &playing, session, func() { _ = session.Autoplay() })
	playing.Wait()

	counted, err := room.Counted(ctx)
	me, meErr := players[0].Me(ctx)
	if other := room.Match().Seats[1]; errors.Join(err, meErr) != nil || !other.Bot || counted.Cause != "finished" || len(me.Ratings) > 0 {
		t.Errorf("against %+v the match was %q, and left %+v: %v, %v", other, counted.Cause, me, err, meErr)
	}
}

func TestALoadBotWaitsForAnotherWhereBotsFill(t *testing.T) {
	options := Options{Lobby: serve(t), Queue: "practice", Players: 1, Matches: 1, Games: []game.Definition{fastTanks}, Patience: 500 * time.Millisecond}
	if s, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "nobody has played") {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestLoadBotsMeetEachOtherWhereBotsFill(t *testing.T) {
	s, err := Run(t.Context(), Options{Lobby: serve(t), Queue: "practice", Players: 4, Matches: 1, Games: []game.Definition{fastTanks}})
	if err != nil || s.RoomsFinished != 2 {
		t.Errorf("%+v, %v", s, err)
	}
}
