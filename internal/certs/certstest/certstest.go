// Package certstest issues certificates for tests.
package certstest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Authority is a private certificate authority.
type Authority struct {
	// PEM is its certificate.
	PEM []byte

	t    testing.TB
	root *x509.Certificate
	key  ed25519.PrivateKey
}

// NewAuthority makes one.
func NewAuthority(t testing.TB) *Authority {
	a := &Authority{t: t, root: &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}}
	_, a.key, _ = ed25519.GenerateKey(nil)
	a.PEM = a.sign(a.root, a.key)
	return a
}

// Issue returns a chain for a host name or an IP address, good for an hour either side of now, and its key.
func (a *Authority) Issue(host string) (chain, key []byte) {
	leaf := &x509.Certificate{DNSNames: []string{host}}
	if ip := net.ParseIP(host); ip != nil {
		leaf = &x509.Certificate{IPAddresses: []net.IP{ip}}
	}
	_, private, _ := ed25519.GenerateKey(nil)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		a.t.Fatal(err)
	}
	return append(a.sign(leaf, private), a.PEM...), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
}

func (a *Authority) sign(template *x509.Certificate, key ed25519.PrivateKey) []byte {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, a.root, key.Public(), a.key)
	if err != nil {
		a.t.Fatal(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// File is one that a test writes again and again.
type File struct {
	Path string
	t    testing.TB
}

// NewFile writes the parts to a new file.
func NewFile(t testing.TB, parts ...[]byte) File {
	f := File{filepath.Join(t.TempDir(), "file"), t}
	f.Write(parts...)
	return f
}

// Write replaces the contents in place, as careless tools do.
func (f File) Write(parts ...[]byte) {
	if err := os.WriteFile(f.Path, slices.Concat(parts...), 0o600); err != nil {
		f.t.Fatal(err)
	}
}
