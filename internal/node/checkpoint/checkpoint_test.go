package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func keyOf(room string) *Key {
	key, _ := NewKey(strings.Repeat("5a", keySize), room)
	return key
}

var key = keyOf("r")

// grow adds a save for each word in a new epoch, and returns the chain after each.
func grow(key *Key, base Chain, epoch uint32, words string) (chains []Chain) {
	ledger := key.NewLedger(epoch, false)
	ledger.Adopt(base)
	for word := range strings.FieldsSeq(words) {
		added, _ := ledger.Add([]byte(word), []byte("after "+word))
		base = Chain{slices.Concat(base.Pieces, added.Pieces), added.State}
		chains = append(chains, base)
	}
	return chains
}

func flat(c Chain) [][]byte { return append(slices.Clone(c.Pieces), c.State) }

// furthest describes what a base and some offers restore.
func furthest(base Chain, offers ...[][]byte) string {
	search, err := key.Search(base)
	if err != nil {
		return err.Error()
	}
	for _, offer := range offers {
		search.Offer(offer)
	}
	found, err := search.Best()
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s; %s", bytes.Join(found.Logs, nil), search.State())
}

func TestTheFurthestPointIsRestored(t *testing.T) {
	first := grow(key, Chain{}, 0, "a b c d e f")
	b, c, d, f := first[1], first[2], first[3], first[5]
	fork := grow(key, c, 1, "x y")
	foreign := grow(keyOf("another room"), Chain{}, 0, "a b c d e f")[5]
	for name, test := range map[string]struct {
		base   Chain
		offers [][][]byte
		want   string
	}{
		"nothing saved":                      {Chain{}, nil, "; "},
		"no offer":                           {b, nil, "ab; after b"},
		"an offer of all":                    {Chain{}, [][][]byte{flat(f)}, "abcdef; after f"},
		"the longest, first":                 {b, [][][]byte{flat(f)[2:], flat(d)[2:]}, "abcdef; after f"},
		"the longest, last":                  {b, [][][]byte{flat(d)[2:], flat(f)[2:]}, "abcdef; after f"},
		"never behind the base":              {d, [][][]byte{flat(b)}, "abcd; after d"},
		"a piece left out":                   {b, [][][]byte{slices.Delete(flat(f), 3, 4)}, "ab; after b"},
		"pieces without their state":         {b, [][][]byte{f.Pieces}, "ab; after b"},
		"another room's, under the same key": {Chain{}, [][][]byte{flat(foreign)}, "; "},
		"a later epoch over a longer one":    {b, [][][]byte{flat(fork[0]), flat(f)}, "abcx; after x"},
		"both timelines in one luggage":      {b, [][][]byte{slices.Concat(f.Pieces, flat(fork[1])[3:])}, "abcxy; after y"},
		"no return to an abandoned timeline": {fork[0], [][][]byte{flat(f)}, "abcx; after x"},
		"no fork from behind the base":       {d, [][][]byte{flat(fork[1])}, "abcd; after d"},
		"no splice of two timelines":         {c, [][][]byte{slices.Concat(fork[0].Pieces, flat(f)[4:])}, "abc; after c"},
		"a base whose pieces pass its state": {Chain{f.Pieces, b.State}, nil, "ab; after b"},
		"and an offer of the state":          {Chain{f.Pieces, b.State}, [][][]byte{{f.State}}, "abcdef; after f"},
		"a base with no state":               {Chain{f.Pieces, nil}, nil, "the state is missing"},
		"a base that lacks pieces":           {Chain{d.Pieces, f.State}, nil, "the state: it is damaged"},
		"a base out of order":                {Chain{[][]byte{b.Pieces[0], b.Pieces[0]}, b.State}, nil, "piece 2 of 2: it is damaged"},
		"a piece in the place of the state":  {Chain{b.Pieces, c.Pieces[2]}, nil, "the state: it is damaged"},
	} {
		if got := furthest(test.base, test.offers...); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestNoBitCanBeChangedAndNothingRead(t *testing.T) {
	chains := grow(key, Chain{}, 0, "open secret")
	offer := flat(chains[1])[1:]
	for _, sealed := range offer {
		if bytes.Contains(sealed, []byte("secret")) {
			t.Fatal("the content is in the clear")
		}
		for bit := range 8 * len(sealed) {
			sealed[bit/8] ^= 1 << (bit % 8)
			if got := furthest(chains[0], offer); got != "open; after open" {
				t.Fatalf("with bit %d changed the offer gave %q", bit, got)
			}
			if _, err := key.Search(chains[1]); !errors.Is(err, ErrDamaged) {
				t.Fatalf("with bit %d changed the base gave %v", bit, err)
			}
			sealed[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func FuzzOffer(f *testing.F) {
	chains := grow(key, Chain{}, 0, "a b")
	f.Add(chains[1].Pieces[1], chains[1].State)
	f.Fuzz(func(t *testing.T, piece, state []byte) {
		got := furthest(chains[0], [][]byte{piece, state})
		genuine := bytes.Equal(piece, chains[1].Pieces[1]) && bytes.Equal(state, chains[1].State)
		if (got != "a; after a") != genuine {
			t.Fatalf("got %q", got)
		}
	})
}

// lobby keeps one checkpoint by the rule of protocol.CheckpointUpdate.
type lobby struct {
	Chain
	epoch uint32
}

func (l *lobby) take(u protocol.CheckpointUpdate) protocol.CheckpointAck {
	if u.From <= len(l.Pieces) && (u.Epoch > l.epoch || u.Epoch == l.epoch && u.From+len(u.Pieces) >= len(l.Pieces)) {
		if l.epoch, l.Pieces = u.Epoch, slices.Concat(l.Pieces[:u.From], u.Pieces); u.State != nil {
			l.State = u.State
		}
	}
	return protocol.CheckpointAck{State: protocol.CheckpointKept, Epoch: l.epoch, Pieces: len(l.Pieces)}
}

// ship counts the requests until the lobby has everything.
func (l *lobby) ship(ledger *Ledger) (requests int) {
	for update, due := ledger.Update(); due && requests < 100; update, due = ledger.Update() {
		requests++
		ledger.Acked(update, l.take(update))
	}
	return requests
}

// Through lost requests, lost answers, restarts from a journal that lags, and moves, the lobby's
// checkpoint can always be restored, and in the end is the match as it was played.
func TestTheLobbyEndsUpWithTheMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var l lobby
		var chain, journal Chain
		ledger, epoch := key.NewLedger(0, false), uint32(0)
		save := func(*rapid.T) {
			added, _ := ledger.Add(fmt.Append(nil, epoch), fmt.Append(nil, len(chain.Pieces)))
			chain = Chain{slices.Concat(chain.Pieces, added.Pieces), added.State}
		}
		restore := func(from Chain, fetched bool) {
			if chain = from; fetched {
				ledger.Fetched(chain)
			}
			ledger.Adopt(chain)
			save(t)
		}
		save(t)
		t.Repeat(map[string]func(*rapid.T){
			"save": save,
			"sync": func(*rapid.T) { journal = chain },
			"ship": func(t *rapid.T) {
				if update, due := ledger.Update(); due {
					if ack := l.take(update); rapid.Bool().Draw(t, "answered") {
						ledger.Acked(update, ack)
					}
				}
			},
			"restart": func(t *rapid.T) {
				epoch++
				if ledger = key.NewLedger(epoch, true); rapid.Bool().Draw(t, "the lobby is up") {
					l.ship(ledger)
				}
				if ledger.LobbyIsPast(journal) {
					restore(l.Chain, true)
				} else {
					restore(journal, false)
				}
			},
			"move": func(*rapid.T) {
				epoch++
				ledger, journal = key.NewLedger(epoch, false), l.Chain
				restore(l.Chain, true)
			},
			"": func(t *rapid.T) {
				if _, err := key.Search(l.Chain); err != nil {
					t.Fatal(err)
				}
			},
		})
		if l.ship(ledger); furthest(l.Chain) != furthest(chain) || ledger.Lag() != 0 || ledger.Luggage() != nil {
			t.Fatalf("the lobby has %q of %q", furthest(l.Chain), furthest(chain))
		}
	})
}

func TestABacklogGoesInPartsAndIsNotCarriedPastTheLimit(t *testing.T) {
	ledger, l := key.NewLedger(0, false), &lobby{}
	var luggage wire.Luggage
	for i := range 9 {
		_, _ = ledger.Add(make([]byte, 1<<20), []byte{'0' + byte(i)})
		for _, item := range ledger.Luggage() {
			luggage.Keep(item)
		}
	}
	var offered wire.Offered
	for _, offer := range luggage.Offers() {
		if pieces, done, _ := offered.Add(offer); done && !strings.HasSuffix(furthest(Chain{}, pieces), "; 4") {
			t.Error("the player's luggage does not restore the fifth save")
		}
	}
	if requests := l.ship(ledger); requests != 3 || !strings.HasSuffix(furthest(l.Chain), "; 8") {
		t.Errorf("the lobby has %d pieces after %d requests", len(l.Pieces), requests)
	}
	if _, err := ledger.Add(nil, make([]byte, wire.MaxPiece)); err == nil || !strings.Contains(err.Error(), "the limit is") {
		t.Errorf("a state that nobody can carry gave %v", err)
	}
}

func TestALobbyThatLostPiecesIsToldNotToResume(t *testing.T) {
	ledger, l := key.NewLedger(0, false), &lobby{}
	_, _ = ledger.Add(nil, nil)
	l.ship(ledger)
	*l = lobby{}
	_, _ = ledger.Add(nil, nil)
	update, _ := ledger.Update()
	ledger.Acked(update, l.take(update))
	if update, _ = ledger.Update(); !update.Forgo || ledger.Wanted() {
		t.Fatalf("the next update is %+v", update)
	}
}

func TestAnOfferIsNotKeptForOnePieceOfIt(t *testing.T) {
	chain := grow(key, Chain{}, 0, "a")[0]
	search, _ := key.Search(Chain{})
	stream := slices.Concat(chain.Pieces[0], chain.State, make([]byte, 1<<20))
	search.Offer([][]byte{stream[:len(chain.Pieces[0])], stream[len(chain.Pieces[0]):][:len(chain.State)]})
	if found, err := search.Best(); err != nil || cap(found.Pieces[0])+cap(found.State) > 1<<10 {
		t.Fatalf("%v, with %d bytes held", err, cap(found.State))
	}
}
