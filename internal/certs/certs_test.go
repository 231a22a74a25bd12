package certs

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/skirmish/skirmish/internal/certs/certstest"
)

func TestABadPairLeavesTheOldOneInForce(t *testing.T) {
	authority, now := certstest.NewAuthority(t), time.Now()
	oldChain, oldKey := authority.Issue("old")
	chain, key := authority.Issue("new")
	certFile, keyFile := certstest.NewFile(t, oldChain), certstest.NewFile(t, oldKey)
	pair, err := LoadPair(certFile.Path, keyFile.Path, func() time.Time { return now })
	if err != nil {
		t.Fatal(err)
	}
	refused := func(why string) {
		t.Helper()
		if changed, err := pair.Refresh(); changed || !strings.Contains(fmt.Sprint(err), why) || pair.Get().Leaf.DNSNames[0] != "old" {
			t.Fatalf("got %v, %v and the certificate of %v; want %q", changed, err, pair.Get().Leaf.DNSNames, why)
		}
	}
	leaf, _ := pem.Decode(chain)
	for why, files := range map[string][2][]byte{
		"does not match":             {chain, oldKey},
		"no certificate in PEM form": {leaf.Bytes, key},
		"cut short":                  {chain[:len(chain)-100], key},
		"PEM data in key input":      {chain, key[:50]},
		"passphrase":                 {chain, bytes.ReplaceAll(key, []byte("PRIVATE"), []byte("ENCRYPTED PRIVATE"))},
		"over the limit":             {bytes.Repeat(chain, 2000), key},
	} {
		certFile.Write(files[0])
		keyFile.Write(files[1])
		refused(why)
	}
	certFile.Write(chain)
	_ = os.Remove(keyFile.Path)
	refused(keyFile.Path)
	keyFile.Write(key)
	now = now.Add(-2 * time.Hour)
	refused("valid only from")

	now = time.Now() // the files have not changed, but their time has come
	for _, want := range []bool{true, false} {
		if changed, err := pair.Refresh(); changed != want || err != nil || pair.Get().Leaf.DNSNames[0] != "new" {
			t.Errorf("got %v, %v and the certificate of %v", changed, err, pair.Get().Leaf.DNSNames)
		}
	}
}

func TestFilesAsToolsSaveThem(t *testing.T) {
	chain, key := certstest.NewAuthority(t).Issue("host")
	both := slices.Concat(chain, key)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(both)
	for name, text := range map[string][]byte{
		"the key first": slices.Concat(key, chain), "a byte order mark": slices.Concat([]byte("\ufeff"), both), "UTF-16": wide,
		"CRLF": bytes.ReplaceAll(both, []byte("\n"), []byte("\r\n")), "no last line end": bytes.TrimSpace(both),
		"notes from PKCS#12": slices.Concat([]byte("Bag Attributes\n    friendlyName: host\n"), both),
	} {
		path := certstest.NewFile(t, text).Path
		if pair, err := LoadPair(path, path, time.Now); err != nil || len(pair.Get().Certificate) != 2 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzParsePair(f *testing.F) {
	chain, key := certstest.NewAuthority(f).Issue("host")
	f.Add(chain, key)
	f.Fuzz(func(t *testing.T, chain, key []byte) {
		if pair, err := parsePair(chain, key); err == nil && !bytes.Equal(pair.Leaf.Raw, pair.Certificate[0]) {
			t.Error("the leaf that is checked is not the one that is served")
		}
	})
}
