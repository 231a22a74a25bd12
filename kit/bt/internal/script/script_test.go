package script

import (
	"strings"
	"testing"
)

// run gives each variable a slot, and a value to those it knows.
func run(source string) (Value, []Value, error) {
	p, err := Compile(source, Enums{"RED": 7})
	if err != nil {
		return Value{}, nil, err
	}
	known := map[string]Value{
		"hp": Num(30), "mode": Str("hunt"), "spelled": Str("4"), "@team": Num(2), "血量": Num(5),
		"thing": {Kind: Object, Obj: &struct{}{}}, "list": {Kind: Object, Obj: []int{1}}, "id": {Kind: Object, Obj: uint64(1 << 60)},
	}
	board, slots := make([]Value, len(p.Names)), make([]int, len(p.Names))
	for i, name := range p.Names {
		board[i], slots[i] = known[name], i
	}
	v, err := p.Run(board, slots)
	return v, board, err
}

var results = map[string]string{
	"1 + 2 * 3": "7", "(1 + 2) * 3": "9", "10 - 4 + 1": "7", "7 / 2": "3.5", "8 / 2 / 2": "2", "- -3": "3", "-0": "0",
	"0x1F": "31", "0X0a": "10", "1.5e2": "150", "true": "1", "!false": "1", "!hp == 0": "1",
	"6 & 3": "2", "6 | 3": "7", "6 ^ 3": "5", "~0": "-1", "1 | 2 & 4": "1", "6 & 3 == 2": "1",
	"1 || 0 && 0": "1", "0 && unset": "0", "1 || unset": "1",
	"1 < 2 < 3": "1", "3 > 2 > 2": "0", "2 <= 2 >= 2 != 3": "1", "0.1 + 0.2 == 0.3": "1", "1 == 1.001": "0",
	"mode == 'hunt'": "1", `mode != "hunt"`: "0", "'a' < 'b'": "1", "'1' == '1.0'": "0", "spelled == 4": "1", "'true' == 1": "1",
	"'a' + 'b'": "ab", "'hp ' .. hp .. '!'": "hp 30!", "1..2": "12", "spelled + 1": "5", "';' + '='": ";=",
	"hp > 20 ? 'fight' : 'flee'": "fight", "0 ? 1 : 0 ? 2 : 3": "3", "mode ? 1 : 2": "1", "'' ? 1 : 2": "2",
	"x := 2; x += 3; x *= 4; x -= 2; x /= 6; x": "3", "a := b := 2; a + b;": "4", "hp = '12'; hp + hp": "24", "mode += 's'": "hunts",
	"RED + 1": "8", "'RED' == RED": "1", "@team": "2", "血量 * 2": "10", "x := 1;\n\ty := 2;;": "2",
	"thing == thing": "1", "id == id": "1", "id != 0": "1",
}

func TestResults(t *testing.T) {
	for source, want := range results {
		if v, _, err := run(source); err != nil || v.String() != want {
			t.Errorf("%s = %v, %v; want %s", source, v, err, want)
		}
	}
}

var mistakes = map[string]string{
	"": "expected a value, found the end", "1 +": "character 4", "(1": `expected ")"`, "1 2": "an operator", "a and b": `found "and"`,
	"'open": "never closed", "血量 % 2": "character 4: unexpected '%'", "1 ? 2": `expected ":"`, "1 = 2": "must be a variable",
	"RED := 1": "must be a variable", "1e999": "too large",
	"unset + 1": "unset is not set", "x = 1": ":= creates", "x += 1": "x is not set", "hp = 'low'": "holds a number",
	"mode * 2": `* needs a number, not "hunt"`, "1.5 & 1": "whole number", "1 / 0": "division by zero", "!mode": "neither true nor false",
	"mode == 1": "cannot compare", "list == list": "cannot compare", "thing < 1": "cannot order",
	strings.Repeat("(", 100): "more than 64 deep", strings.Repeat("1+", MaxSource): "the limit is 8192",
	strings.Repeat("mode += mode;", 20): "the limit is 65536",
}

func TestMistakes(t *testing.T) {
	for source, want := range mistakes {
		if _, _, err := run(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", source, err, want)
		}
	}
}

func TestNothingIsAssignedAfterAnError(t *testing.T) {
	if _, board, err := run("hp = unset + 1; hp = 2"); err == nil || board[0].Num != 30 {
		t.Fatalf("hp is %v after %v", board[0], err)
	}
}

func FuzzScript(f *testing.F) {
	for source := range results {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if v, _, err := run(source); err == nil && v.Kind == Unset {
			t.Fatal("neither a value nor an error")
		}
	})
}
