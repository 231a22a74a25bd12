package account

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"
)

const (
	// freshFor is how long a withdrawn key may still work.
	freshFor = 5 * time.Minute
	// usableFor is how long the last keys serve while the JWKS cannot be read.
	usableFor = 24 * time.Hour
	// fetchGap keeps made-up key ids from loading the studio's server.
	fetchGap = time.Second
	// fetchTimeout is within the SDKs' patience for a login.
	fetchTimeout = 5 * time.Second
	// maxDocument holds hundreds of keys with their certificates.
	maxDocument = 1 << 20
)

// keyring is a copy of a JWKS, fetched when a login needs it.
type keyring struct {
	url     string
	now     func() time.Time
	log     *slog.Logger
	gap     time.Duration
	fetches singleflight.Group

	mu          sync.Mutex
	keys        []jwkset.JWK
	read, tried time.Time
	failing     bool
}

// find returns the keys that may have signed a token: all of them, if it names none.
func (k *keyring) find(ctx context.Context, id, algorithm string) ([]jwt.VerificationKey, error) {
	keys, age, failing := k.held(id, algorithm)
	if len(keys) > 0 && age < freshFor {
		return keys, nil
	}
	fetched := k.fetches.DoChan("", func() (any, error) { k.refresh(); return nil, nil })
	if len(keys) > 0 && failing { // an outage should not slow each login
		return keys, nil
	}
	select {
	case <-fetched:
	case <-ctx.Done():
		return nil, ErrNoKeys
	}
	switch keys, _, failing = k.held(id, algorithm); {
	case len(keys) > 0:
		return keys, nil
	case failing:
		return nil, ErrNoKeys
	}
	return nil, fmt.Errorf("the JWKS has no key %.64q for %s", id, algorithm)
}

func (k *keyring) held(id, algorithm string) (keys []jwt.VerificationKey, age time.Duration, failing bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	age = k.now().Sub(k.read)
	for _, key := range k.keys {
		if about := key.Marshal(); age < usableFor && (id == "" || id == about.KID) && (about.ALG == "" || about.ALG.String() == algorithm) {
			keys = append(keys, key.Key())
		}
	}
	return keys, age, k.failing
}

// refresh runs once at a time, and is the only writer.
func (k *keyring) refresh() {
	time.Sleep(min(k.gap, k.tried.Add(k.gap).Sub(k.now())))
	keys, err := fetch(k.url)
	if err != nil && !k.failing {
		k.log.Warn("cannot read login.jwt.jwks_url; keys that were read before work for a day", "error", err)
	} else if err == nil && k.failing {
		k.log.Info("login.jwt.jwks_url can be read again")
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.tried, k.failing = k.now(), err != nil; !k.failing {
		k.keys, k.read = keys, k.tried
	}
}

func fetch(url string) ([]jwkset.JWK, error) {
	response, err := (&http.Client{Timeout: fetchTimeout}).Get(url)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	document, err := io.ReadAll(io.LimitReader(response.Body, maxDocument+1))
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("it answers %s", response.Status)
	case len(document) > maxDocument:
		return nil, fmt.Errorf("it is larger than the limit of %d bytes", maxDocument)
	}
	return parseKeys(document)
}

// parseKeys skips the keys that it cannot use, as RFC 7517 asks. An empty set withdraws every key.
func parseKeys(document []byte) (keys []jwkset.JWK, err error) {
	var set struct{ Keys []json.RawMessage }
	if json.Unmarshal(bytes.TrimPrefix(document, []byte("\ufeff")), &set) != nil || set.Keys == nil {
		return nil, errors.New(`it is not a JWKS, which is JSON with a list of "keys"`)
	}
	for _, raw := range set.Keys {
		// Only the public numbers are used, so certificates and thumbprints need not be in order.
		key, err := jwkset.NewJWKFromRawJSON(raw, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{SkipAll: true})
		if err == nil && key.Marshal().USE != jwkset.UseEnc {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
