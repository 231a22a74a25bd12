package game_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

// deal returns a match at its first turn, and a legal move for seat 0.
func deal(t *testing.T, options gametest.Options) (*gametest.StateMatch[*Cards], Play) {
	t.Helper()
	m, err := gametest.NewState[*Cards](cards, options)
	if err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second)
	return m, Play{Card: slices.Max(game.Owned[Hand](m.Game, 0).Cards)}
}

func TestAMoveThatIsSentAgainCountsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		after       time.Duration // or a crash, if zero
		first, next error
	}{
		"it never arrived":       {after: 10 * time.Millisecond, first: game.ErrUnanswered},
		"its answer was lost":    {after: 160 * time.Millisecond, first: game.ErrUnanswered, next: errors.New("that turn is over")},
		"a crash has undone it ": {},
	} {
		m, move := deal(t, gametest.Options{RoundTrip: 200 * time.Millisecond})
		player, first := m.Players[0], errors.New("no answer")
		err := player.Command(&move, func(answer error) { first = answer })
		if c.after > 0 {
			m.Run(c.after)
			player.Reconnect()
		} else {
			err = errors.Join(err, m.Crash(400*time.Millisecond))
		}
		m.Run(time.Second)
		next := player.Do(move)
		seen := game.Owned[Table](m.Players[1], game.Nobody)
		if err != nil || !errors.Is(first, c.first) || fmt.Sprint(next) != fmt.Sprint(c.next) || seen.Turn != 1 || seen.Scores[0] != move.Card {
			t.Errorf("%s: the answers are %v and %v, and the table is %+v; %v", name, first, next, seen, err)
		}
	}
}

func TestNoCommandIsHandledAfterTheEnd(t *testing.T) {
	m, move := deal(t, gametest.Options{})
	m.Game.End(1, 2)
	if err := m.Players[0].Do(move); fmt.Sprint(err) != "the match has ended" || m.Game.table.Turn != 0 {
		t.Errorf("the answer is %v, at turn %d", err, m.Game.table.Turn)
	}
}

func TestDoReturnsWithoutAnAnswer(t *testing.T) {
	m, move := deal(t, gametest.Options{Teams: 3})
	m.Players[0].Surrender()
	m.Players[1].Disconnect()
	if left, away := m.Players[0].Do(move), m.Players[1].Do(move); !errors.Is(left, game.ErrUnanswered) || !errors.Is(away, game.ErrOffline) {
		t.Errorf("a leaver gets %v, and an absent player %v", left, away)
	}
}

func TestTheDeckIsShuffledByChaCha8(t *testing.T) {
	m, _ := deal(t, gametest.Options{Seed: 7})
	if want := rand.New(rand.NewChaCha8([32]byte{7: 7})).Perm(52)[6:]; !slices.Equal(m.Game.table.deck, want) {
		t.Errorf("the deck is %v, want %v", m.Game.table.deck, want)
	}
}

func TestAReplayOfStateSyncVerifies(t *testing.T) {
	m, _ := deal(t, gametest.Options{})
	file, err := m.Replay()
	if err == nil {
		_, err = gametest.Verify(cards, file)
	}
	if _, other := gametest.Verify(game.StateSync("race", NewRace), file); err != nil || other == nil {
		t.Errorf("with its own game: %v; with another: %v", err, other)
	}
}

func TestSecretsAreKeptAfterACrash(t *testing.T) {
	m, move := deal(t, gametest.Options{})
	early := m.Watch()
	if err := m.Crash(0); err != nil {
		t.Fatal(err)
	}
	late := m.Watch()
	m.Run(time.Second)
	if err := m.Players[0].Do(move); err != nil {
		t.Fatal(err)
	}
	for _, spectator := range []*gametest.StatePlayer{early, late} {
		if table, hand := game.Owned[Table](spectator, game.Nobody), game.Owned[Hand](spectator, 0); table.Turn != 1 || len(hand.Cards) > 0 {
			t.Errorf("a spectator sees %+v and %+v", table, hand)
		}
	}
}
