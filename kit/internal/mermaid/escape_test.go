package mermaid

import "testing"

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "#32;",
		"after 1.5s if has_mana?": "after 1.5s if has_mana?",
		"target = {敌人}":           "target = {敌人}",
		"\"]\n<b>;%%:#":           "#34;#93;#10;#60;b#62;#59;#37;#37;#58;#35;",
		"_x_ *y* `z`":             "#95;x#95;#32;#42;y#42;#32;#96;z#96;",
		"direction LR":            "direction#32;LR",
		"reDIRECTION  tb":         "reDIRECTION#32;#32;tb",
	} {
		if got := Escape(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
