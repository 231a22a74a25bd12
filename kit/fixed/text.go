package fixed

import (
	"fmt"
	"strconv"
	"strings"
)

// Parse returns the Num nearest to a decimal such as "-12.375" or ".5", and rounds
// halves away from zero. Every digit counts. Its errors wrap [strconv.ErrSyntax]
// or [strconv.ErrRange].
func Parse(text string) (Num, error) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return 0, fmt.Errorf("fixed: %s: %w: want a plain decimal such as -12.375", quote(text), strconv.ErrSyntax)
	}
	var units, halfSteps int64
	for i := range len(whole) {
		units = min(units*10+int64(whole[i]-'0'), unit) // out of range already; stop growing
	}
	for i := len(fraction) - 1; i >= 0; i-- {
		halfSteps = (int64(fraction[i]-'0')*2*unit + halfSteps) / 10
	}
	steps := units*unit + (halfSteps+1)/2
	if negative {
		steps = -steps
	}
	if steps < int64(Min) || steps > int64(Max) {
		return 0, fmt.Errorf("fixed: %s: %w: want %v to %v", quote(text), strconv.ErrRange, Min, Max)
	}
	return Num(steps), nil
}

// MustParse is [Parse] for literals in a program. It panics on an error.
func MustParse(text string) Num {
	a, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return a
}

// String returns the shortest decimal that [Parse] reads back as a, such as "0.1".
func (a Num) String() string {
	fraction := abs(int64(a)) % unit
	// Five places are finer than a step, so the loop ends by then.
	for scale := int64(1); ; scale *= 10 {
		digits := divideRounded(fraction*scale, unit)
		if divideRounded(digits*unit, scale) == fraction {
			return a.decimal(digits, scale)
		}
	}
}

// Exact returns every digit of a, such as "0.100006103515625".
func (a Num) Exact() string {
	const scale = 1e16 // a multiple of unit
	return a.decimal(abs(int64(a))%unit*(scale/unit), scale)
}

// MarshalText writes a as [Num.String] does.
func (a Num) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads as [Parse] does. An error leaves a as it was.
func (a *Num) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*a = parsed
	}
	return err
}

// MarshalJSON writes a as a JSON number, such as 1.5.
func (a Num) MarshalJSON() ([]byte, error) { return a.MarshalText() }

// UnmarshalJSON reads a decimal, bare or in quotes. A null leaves a as it was.
func (a *Num) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if n := len(data); n >= 2 && data[0] == '"' && data[n-1] == '"' {
		data = data[1 : n-1]
	}
	return a.UnmarshalText(data)
}

// decimal writes the sign and whole part of a, then the fraction digits/scale.
func (a Num) decimal(digits, scale int64) string {
	text := make([]byte, 0, len("-32767.9999847412109375"))
	if a < 0 {
		text = append(text, '-')
	}
	text = strconv.AppendInt(text, abs(int64(a))/unit, 10)
	if digits != 0 {
		text = append(text, '.')
	}
	for ; digits != 0; digits %= scale {
		scale /= 10
		text = append(text, '0'+byte(digits/scale))
	}
	return string(text)
}

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// maxQuoted keeps an error readable whatever the input. Any exact Num fits.
const maxQuoted = 40

func quote(text string) string {
	if len(text) > maxQuoted {
		return strconv.Quote(text[:maxQuoted]) + "…"
	}
	return strconv.Quote(text)
}
