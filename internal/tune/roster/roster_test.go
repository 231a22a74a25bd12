package roster

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skirmish/skirmish/internal/config"
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// Each file gives its players as line:rating@arrival/party and then its notes, or its error.
var files = []struct{ name, text, want string }{
	{"plain", "rating,arrival,party\n1500.5,10,a\n1600,12.5,\n", "2:1500.5@0s/a 3:1600@2.5s/"},
	{"German Excel", "\ufeffBeta-Spieler;;\r\n;;\r\nName;RATING;Arrival (s)\r\nJörg;1.500,5;0\r\n;;\r\nEva;1.600;1,5\r\n", "4:1500.5@0s/ 6:1600@1.5s/"},
	{"Unicode text", utf16("Party\tRating\r\nRed\t\"1,500.25\"\r\n\t900\r\n"), "2:1500.25@0s/red 3:900@0s/"},
	{"French in Windows-1252", "nom;rating\rZo\xe9;1\xa0500,5\r", "2:1500.5@0s/"},
	{"Swiss", "sep=;\nrating;party\n1’500.5;-\n−20;N/A", "3:1500.5@0s/ 4:-20@0s/"},
	{"one column of decimal commas", "Rating\n1500,5\n1600", "2:1500.5@0s/ 3:1600@0s/"},
	{"a title that says rating", "Rating,\nname,rating\nx,7", "3:7@0s/"},
	{"a cell of two lines", "name,rating\n\"a\nb\",1\nc,2", "2:1@0s/ 4:2@0s/"},
	{"thousands by scale", "rating\n1.500\n900", `2:1500@0s/ 3:900@0s/ p, line 2: "1.500" is read as 1500`},
	{"decimals by scale", "rating\n\"950,125\"", `2:950.125@0s/ p, line 2: "950,125" is read as 950.125`},
	{"a total", "name,rating\na,1\nAverage,1", `2:1@0s/ p, line 3: the row "Average" is left out`},
	{"clock", "rating,arrival\n1,11:59:30 AM\n2,12:01 pm", "2:1@0s/ 3:2@1m30s/"},
	{"midnight", "rating,arrival\n1,23:59\n2,0:01", `2:1@0s/ 3:2@2m0s/ p, line 3: "0:01" is read as after midnight`},
	{"minutes and tenths", "rating,arrival\n1,00:00.0\n2,01:30.5", "2:1@0s/ 3:2@1m30.5s/"},
	{"zones", "rating,arrival\n1,2026-03-14T18:00:00Z\n2,2026-03-14 14:30:01.5-03:30", "2:1@0s/ 3:2@1.5s/"},
	{"month first", "rating,arrival\n1,3/12/2026 23:00\n2,3/13/26 1:00 AM", "2:1@0s/ 3:2@2h0m0s/"},
	{"day first", "rating;arrival\n1;13.03.2026 23:00\n2;14 Mar 2026 01:00", "2:1@0s/ 3:2@2h0m0s/"},
	{"one doubtful day", "rating,arrival\n1,01/02/2026 10:00\n2,01/02/2026 10:05", "2:1@0s/ 3:2@5m0s/"},
	{"Unix milliseconds", "rating,arrival\n1,1773500000000\n2,1773500000250", "2:1@0s/ 3:2@250ms/"},
	{"a unit in the header", "rating,arrival_min\n1,0\n2,1.5", "2:1@0s/ 3:2@1m30s/"},
	{"serial dates", "rating,Arrival (days)\n1,46095.75\n2,46095.7502314815", "2:1@0s/ 3:2@20s/"},

	{"unnamed serial dates", "rating,arrival\n1,46095.75", `p, line 2: the arrival "46095.75" may be a spreadsheet's count of days`},
	{"bad rows", "title\nrating,arrival\n1,0\nabc,1\n,2\n3,soon\nNaN,4\n1e9,5", `p, line 4: the rating "abc" is not a number
p, line 5: the rating is empty; fill it in, or remove the row
p, line 6: the arrival "soon" is neither seconds, such as 90, nor a time, such as 18:30:05 or 2026-03-14 18:30:05
p, line 7: the rating "NaN" is not a number
p, line 8: the rating "1e9" is beyond the limit`},
	{"doubtful days", "rating,arrival\n1,01/02/2026 10:00\n2,02/02/2026 10:05", `p, line 3: the arrival "02/02/2026 10:05" may have the day or the month first`},
	{"doubtful seconds", "rating;arrival\n1;1.500", `p, line 2: the arrival "1.500" can be read in two ways; pass --decimal`},
	{"mixed arrivals", "rating,arrival\n1,5\n2,10:05", `p, line 3: the arrival "10:05" is a time of day, and the one on line 2 is a number of seconds`},
	{"far arrivals", "rating,arrival\n1,5\n2,1773500000", `p, line 3: the arrival "1773500000" is more than ten years after`},
	{"a bare decimal comma", "name,rating\na,1500,5", "p, line 2: the row has 3 cells and the header 2"},
	{"an open quote", "rating,name\n1,\"a\n2,b\n", "p, line 2: a quote is opened and never closed"},
	{"no rating", "name,mmr\na,1", `p, line 1: no column is named "rating"; the file starts with "name,mmr"`},
	{"two ratings", "rating,Rating\n1,2", `p, line 1: two columns are named "Rating"`},
	{"no players", "rating\n", "p has no players"},
	{"a workbook", "PK\x03\x04\x14\x00", "p, line 1: this is a workbook"},
}

func TestRead(t *testing.T) {
	for _, file := range files {
		r, err := Read("p", strings.NewReader(file.text), Options{Typical: 1500})
		got := fmt.Sprint(err)
		if err == nil {
			var parts []string
			for _, p := range r.Players {
				parts = append(parts, fmt.Sprintf("%d:%v@%s/%s", p.Line, p.Rating, p.Arrival, p.Party))
			}
			got = strings.Join(append(parts, r.Notes...), " ")
		}
		if got != file.want && (!strings.Contains(file.want, "p, line") && err == nil || !strings.HasPrefix(got, file.want)) {
			t.Errorf("%s:\n got %s\nwant %s", file.name, got, file.want)
		}
	}
}

func TestTheMarkFollowsTheScaleUnlessNamed(t *testing.T) {
	for o, want := range map[Options]float64{{Typical: 25}: 25.125, {Typical: 25, Decimal: Point}: 25125, {Typical: 20_000}: 25125} {
		if r, err := Read("p", strings.NewReader("rating\n25,125"), o); err != nil || r.Players[0].Rating != want {
			t.Errorf("%+v: %+v, %v; want %v", o, r, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range files {
		f.Add(file.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Read("p", strings.NewReader(text), Options{Typical: 1500})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "p, line ") && !strings.HasPrefix(err.Error(), "p has no players") {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		line := 1
		for _, p := range r.Players {
			if !(math.Abs(p.Rating) <= config.MaxRating) || p.Arrival < 0 || p.Arrival.Seconds() > maxSpan || p.Line <= line {
				t.Fatalf("%+v after line %d", p, line)
			}
			line = p.Line
		}
	})
}
