package failover

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var (
	errDead    = errors.New("connection refused")
	errRefused = errors.New("unknown queue")
)

// try calls lobbies that behave as they are named, and returns which it reached and how long that took.
func try(ctx context.Context, l *Lobbies) (string, error) {
	var reached []string
	began := time.Now()
	err := l.Try(ctx, Call{
		Timeout: 10 * time.Second, Wait: time.Second,
		Final: func(err error) bool { return errors.Is(err, errRefused) },
		Send: func(ctx context.Context, url string) error {
			name := strings.TrimPrefix(url, "http://")
			reached = append(reached, name)
			if strings.HasPrefix(name, "hung") {
				<-ctx.Done()
				return ctx.Err()
			}
			return map[string]error{"dead": errDead, "strict": errRefused}[name]
		},
	})
	return fmt.Sprint(reached, time.Since(began)), err
}

func inOrder(t *testing.T, names string) *Lobbies {
	l, err := Parse("http://" + strings.ReplaceAll(names, " ", ",http://"))
	if err != nil {
		t.Fatal(err)
	}
	l.current.Store(0)
	return l
}

func TestACallMovesOnAndTheNextStartsWhereItEnded(t *testing.T) {
	for _, c := range []struct {
		lobbies, first, second string
		err                    error
	}{
		{"dead hung well", "[dead hung well] 5s", "[well] 0s", nil},
		{"dead strict well", "[dead strict] 0s", "[strict] 0s", errRefused},
		{"dead hung1 hung2", "[dead hung1 hung2] 16s", "[dead hung1 hung2] 16s", errDead},
		{"hung", "[hung] 11s", "[hung] 11s", context.DeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := inOrder(t, c.lobbies)
			for _, want := range []string{c.first, c.second} {
				if got, err := try(t.Context(), l); got != want || !errors.Is(err, c.err) {
					t.Errorf("%s: got %s, %v; want %s, %v", c.lobbies, got, err, want, c.err)
				}
			}
		})
	}
}

func TestACallersDeadlineBlamesTheLobbyAndItsCancellingDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := inOrder(t, "hung well")
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if got, _ := try(ctx, l); got != "[hung] 1s" || l.Current() != "http://hung" {
			t.Errorf("cancelled: %s, then %s", got, l.Current())
		}
		ctx, cancel = context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if got, _ := try(ctx, l); got != "[hung] 1s" || l.Current() != "http://well" {
			t.Errorf("timed out: %s, then %s", got, l.Current())
		}
	})
}

func TestParse(t *testing.T) {
	starts := map[string]bool{}
	for range 200 {
		l, err := Parse(" http://a:1/, https://b/game\nhttp://a:1,")
		if err != nil || fmt.Sprint(l.urls) != "[http://a:1 https://b/game]" {
			t.Fatal(l, err)
		}
		starts[l.Current()] = true
	}
	if len(starts) != 2 {
		t.Errorf("every client starts at %v", starts)
	}
	var many string
	for i := range MaxLobbies + 1 {
		many += fmt.Sprintf("http://a:%d,", i)
	}
	for list, want := range map[string]string{",": "missing", "http://a,b:7400": `"b:7400"`, many: "the limit is 32"} {
		if _, err := Parse(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", list, err)
		}
	}
}
