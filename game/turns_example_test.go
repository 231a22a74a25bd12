package game_test

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

const turnTime = 20 * time.Second

type Hand struct {
	Cards []int `sync:"owner,len=3"`
}

type Table struct {
	Turn     int   // counts up; the seats take turns in order
	Scores   []int `sync:"len=4"`
	Deadline time.Duration
	deck     []int // unexported, so it stays on the node
}

type Play struct{ Turn, Card int }

type Cards struct {
	*game.World
	table *Table
}

func Deal(w *game.World) *Cards {
	_, table := game.Spawn(w, game.Nobody, Table{Scores: make([]int, w.Teams), Deadline: turnTime, deck: w.Rand.Perm(52)})
	for seat := range w.Seats {
		game.Spawn(w, seat, Hand{Cards: slices.Clone(table.deck[:3])})
		table.deck = table.deck[3:]
	}
	return &Cards{w, table}
}

func (c *Cards) Tick(t *game.Tick[struct{}]) { // no controls, only commands
	if t.Time() >= c.table.Deadline {
		c.nextTurn()
	}
}

func (c *Cards) Play(seat int, play Play) error {
	hand := game.Owned[Hand](c, seat)
	i := slices.Index(hand.Cards, play.Card)
	switch {
	case play.Turn != c.table.Turn: // a repeat, or too late
		return errors.New("that turn is over")
	case seat != play.Turn%len(c.Seats):
		return errors.New("it is not your turn")
	case i < 0:
		return errors.New("you do not hold that card")
	}
	c.table.Scores[c.Seats[seat].Team] += play.Card
	hand.Cards[i], c.table.deck = c.table.deck[0], c.table.deck[1:]
	c.nextTurn()
	return nil
}

func (c *Cards) nextTurn() {
	c.table.Turn, c.table.Deadline = c.table.Turn+1, c.Time()+turnTime
	if c.table.Turn == 5*len(c.Seats) {
		c.End(game.RanksByScore(c.table.Scores)...)
	}
}

func (c *Cards) Snapshot() (struct{}, error) { return struct{}{}, nil } // it is all in the entities
func (c *Cards) Restore(struct{}) error      { return nil }

var cards = game.StateSync("cards", Deal, game.Spawns[Table](), game.Spawns[Hand](), game.Accepts((*Cards).Play), game.KeepSecrets())

// A game of turns, with hidden hands. Each move names its turn, so it is safe to send again.
func Example_turns() {
	match, _ := gametest.NewState[*Cards](cards, gametest.Options{Teams: 3})
	first, second, spectator := match.Players[0], match.Players[1], match.Watch()
	match.Run(time.Second)
	for _, viewer := range []*gametest.StatePlayer{first, second, spectator} {
		fmt.Println("seat", viewer.Seat, "sees", len(game.Owned[Hand](viewer, 0).Cards), "cards of seat 0")
	}

	move := Play{Turn: game.Owned[Table](first, game.Nobody).Turn, Card: game.Owned[Hand](first, first.Seat).Cards[0]}
	fmt.Println(second.Do(move))
	fmt.Println(first.Do(move))
	fmt.Println(first.Do(move))
	// Output:
	// seat 0 sees 3 cards of seat 0
	// seat 1 sees 0 cards of seat 0
	// seat -1 sees 0 cards of seat 0
	// it is not your turn
	// <nil>
	// that turn is over
}
