// Package failover spreads calls over several lobbies of one store, and moves on from one
// that is dead, hung or stopping. Every call to a lobby is safe to repeat, so any may be sent to the next.
package failover

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// Patience is the most that a lobby gets to answer while another is left to try.
	Patience = 4 * time.Second
	// MaxLobbies bounds the attempts of one call. More lobbies than this belong behind a load balancer.
	MaxLobbies = 32
)

// Lobbies are the URLs of some lobbies, and which of them is in use. It is safe for concurrent use.
type Lobbies struct {
	urls    []string
	current atomic.Int64
}

// Parse reads URLs that commas or spaces separate. It starts at a random one, so that a crowd spreads.
func Parse(list string) (*Lobbies, error) {
	l := &Lobbies{}
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, fmt.Errorf("the lobby's URL is %q; it must look like http://host:port", text)
		}
		if text = strings.TrimRight(text, "/"); !slices.Contains(l.urls, text) {
			l.urls = append(l.urls, text)
		}
	}
	switch {
	case len(l.urls) == 0:
		return nil, errors.New("the lobby's URL is missing; it must look like http://host:port")
	case len(l.urls) > MaxLobbies:
		return nil, fmt.Errorf("there are %d lobby URLs; the limit is %d", len(l.urls), MaxLobbies)
	}
	l.current.Store(rand.Int64N(int64(len(l.urls))))
	return l, nil
}

// Current returns the URL that the next call goes to first.
func (l *Lobbies) Current() string { return l.urls[l.current.Load()] }

// Call is one request, which any lobby can answer.
type Call struct {
	// Timeout is how long a lobby has to answer, beyond Wait: the length of a poll, or the time that a file takes.
	Timeout, Wait time.Duration
	Send          func(ctx context.Context, url string) error
	// Final reports whether every lobby would fail as this one did.
	Final func(error) bool
	// Moving, if not nil, is told each failure after which another lobby is tried.
	Moving func(error)
}

// Try sends the call to each lobby at most once, from the one in use, until one gives a final answer.
func (l *Lobbies) Try(ctx context.Context, call Call) (failures error) {
	count, first := int64(len(l.urls)), l.current.Load()
	for tried := range count {
		at, last := (first+tried)%count, tried == count-1
		err := call.attempt(ctx, l.urls[at], last)
		if err == nil || call.Final(err) || errors.Is(ctx.Err(), context.Canceled) {
			return err
		}
		// The caller's deadline counts too, or a hasty caller would never get past a hung lobby.
		l.current.CompareAndSwap(at, (at+1)%count)
		if failures == nil {
			failures = err
		} else {
			failures = fmt.Errorf("%w; %w", failures, err)
		}
		if last || ctx.Err() != nil {
			break
		}
		if call.Moving != nil {
			call.Moving(err)
		}
	}
	return failures
}

func (c Call) attempt(ctx context.Context, url string, last bool) error {
	if !last {
		c.Timeout = min(c.Timeout, Patience)
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout+c.Wait)
	defer cancel()
	return c.Send(ctx, url)
}

// Local reports whether a refusal is one lobby's trouble, or that of a proxy before it, so that another may do better.
func Local(status int, code protocol.Code) bool {
	generic := code == "" || code == protocol.CodeUnavailable || code == protocol.CodeInternal
	return generic && status >= http.StatusInternalServerError
}
