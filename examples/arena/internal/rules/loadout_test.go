package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/game"
)

func TestLoadouts(t *testing.T) {
	const malformed = "knight thorns a loadout looks like"
	for _, c := range []struct{ data, profile, want string }{
		{``, ``, "knight thorns <nil>"},
		{`null`, ``, "knight thorns <nil>"},
		{`{"class": "mystic"}`, ``, "mystic vampire <nil>"},
		{`{"class": "ranger", "perk": "thorns"}`, ``, "ranger thorns <nil>"},
		{`{"perk": "phoenix"}`, `{"level": 3, "unlocks": ["phoenix"]}`, "knight phoenix <nil>"},
		{`{"class": "ranger", "perk": "phoenix"}`, ``, "ranger ambush you have not unlocked phoenix"},
		{`{"perk": "phoenix"}`, `{"unlocks": 7}`, "knight thorns you have not unlocked phoenix"},
		{`{"perk": "phoenix", "unlocks": ["phoenix"]}`, ``, malformed},
		{`{"class": "dragon"}`, ``, "knight thorns there is no such class"},
		{`{"perk": "wings"}`, ``, "knight thorns there is no such perk"},
		{`{"class": 1}`, ``, malformed},
		{`[]`, ``, malformed},
	} {
		l, err := readLoadout(game.Seat{Data: []byte(c.data), Profile: []byte(c.profile)}, 1)
		if got := fmt.Sprint(l.Class, " ", l.Perk, " ", err); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s with the profile %s: got %s, want %s", c.data, c.profile, got, c.want)
		}
	}
}

func TestOnlyItsOwnerIsToldOfABadLoadout(t *testing.T) {
	m := lineUp(t, seat(0, "dragon", ""), ranger, rival)
	for viewer, notice := range []string{"there is no such class", "", ""} {
		told := ""
		for _, p := range game.All[Player](m.Players[viewer]) {
			told += p.Notice
		}
		want(t, "the notice", told, notice)
	}
}

func FuzzLoadout(f *testing.F) {
	f.Add([]byte(`{"class": "mystic", "perk": "phoenix"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		l, _ := readLoadout(game.Seat{Data: data}, 0)
		if perk, known := perks[l.Perk]; !known || perk.locked || !slices.ContainsFunc(classes, func(c Class) bool { return c.Name == l.Class }) {
			t.Errorf("a ticket alone got %+v", l)
		}
	})
}
