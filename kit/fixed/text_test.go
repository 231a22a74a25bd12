package fixed

import (
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var decimalSyntax = regexp.MustCompile(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)$`)

// checkParse compares Parse with rational arithmetic.
func checkParse(t *testing.T, text string) {
	got, err := Parse(text)
	var want *big.Int
	wantErr := strconv.ErrSyntax
	if decimalSyntax.MatchString(text) {
		exact, _ := new(big.Rat).SetString(text)
		exact.Mul(exact, big.NewRat(unit, 1)).Add(exact, big.NewRat(int64(exact.Sign()), 2))
		want, wantErr = new(big.Int).Quo(exact.Num(), exact.Denom()), nil
		if want.Cmp(wide(Min)) < 0 || want.Cmp(wide(Max)) > 0 {
			wantErr = strconv.ErrRange
		}
	}
	if !errors.Is(err, wantErr) || err == nil && wide(got).Cmp(want) != 0 {
		t.Errorf("Parse(%q) = %d steps, %v; want %d, %v", text, got, err, want, wantErr)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"0", "-0", "+1.5", ".5", "5.", "007", "", ".", "-", "-+1", "1.2.3", "1e3", "1,5", " 1", "٣", "NaN",
		"-32768", "32768", "32767.999992", "32767.999993", "-32768.000007", "-32768.000008", "18446744073709551617",
		"0.00000762939453125", "-0.00000762939453125", "0.0000076293945312499999999999999",
	} {
		f.Add(text)
	}
	f.Fuzz(checkParse)
}

func TestPrintingIsExact(t *testing.T) {
	forMany(t, func(a, _, _, _ Num) {
		if want := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(a.Float(), 'f', 16, 64), "0"), "."); a.Exact() != want {
			t.Errorf("Exact = %s, want %s", a.Exact(), want)
		}
		if MustParse(a.Exact()) != a || MustParse(a.String()) != a {
			t.Errorf("%s or %s does not read back as %d steps", a.Exact(), a, a)
		}
	})
}

func TestEveryFractionPrintsShortest(t *testing.T) {
	for a := range One {
		text := a.String()
		if MustParse(text) != a {
			t.Fatalf("%s does not read back as %d steps", text, a)
		}
		if places := len(text) - len("0."); places > 0 {
			if shorter := strconv.FormatFloat(a.Float(), 'f', places-1, 64); MustParse(shorter) == a {
				t.Fatalf("%s would do for %s", shorter, text)
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"1,5":                    `fixed: "1,5": invalid syntax: want a plain decimal such as -12.375`,
		strings.Repeat("9", 999): `fixed: "` + strings.Repeat("9", maxQuoted) + `"…: value out of range: want -32768 to 32767.99998`,
	} {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestJSON(t *testing.T) {
	got := [3]Num{2: Pi}
	if err := json.Unmarshal([]byte(`[0.1, "-2.5", null]`), &got); err != nil {
		t.Fatal(err)
	}
	if data, err := json.Marshal(got); err != nil || string(data) != `[0.1,-2.5,3.14159]` {
		t.Errorf("got %s, %v", data, err)
	}
	if err := json.Unmarshal([]byte(`40000`), &got[2]); !errors.Is(err, strconv.ErrRange) || got[2] != Pi {
		t.Errorf("a number out of range left %v, %v", got[2], err)
	}
}
