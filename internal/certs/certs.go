// Package certs reads TLS certificates from PEM files that may be replaced while they are in use.
package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/watched"
)

// Pair is a server's certificate chain and its key.
type Pair struct {
	*watched.Value[*tls.Certificate]
}

// LoadPair reads a pair, which may be in one file. The first is taken even out of its dates, so that a server
// can always start again; a later one is not.
func LoadPair(certFile, keyFile string, now func() time.Time) (*Pair, error) {
	loaded := false
	value, err := watched.Load(func(contents [][]byte) (*tls.Certificate, error) {
		pair, err := parsePair(contents[0], contents[1])
		if err == nil && loaded {
			err = CheckDates(pair.Leaf, now())
		}
		if err != nil {
			return nil, fmt.Errorf("%s with the key in %s: %w", certFile, keyFile, err)
		}
		loaded = true
		return pair, nil
	}, certFile, keyFile)
	return &Pair{value}, err
}

func parsePair(chain, key []byte) (*tls.Certificate, error) {
	certificates, err := parseCertificates(chain)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(key, []byte("ENCRYPTED PRIVATE KEY")) || bytes.Contains(key, []byte("4,ENCRYPTED")) {
		return nil, errors.New("the key has a passphrase; `openssl pkey` writes it without")
	}
	pair, err := tls.X509KeyPair(chain, key)
	pair.Leaf = certificates[0]
	return &pair, err
}

// parseCertificates is stricter than package tls, which would serve a chain that is cut short.
func parseCertificates(text []byte) (certificates []*x509.Certificate, err error) {
	blocks := 0
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if blocks++; block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("certificate %d: %w", len(certificates)+1, err)
		}
		certificates = append(certificates, certificate)
	}
	switch {
	case blocks < bytes.Count(text, []byte("-----BEGIN")):
		return nil, errors.New("a PEM block is cut short or damaged")
	case len(certificates) == 0:
		return nil, errors.New("there is no certificate in PEM form, which begins with -----BEGIN CERTIFICATE-----")
	}
	return certificates, nil
}

// CheckDates says why clients would refuse a certificate at that time.
func CheckDates(leaf *x509.Certificate, now time.Time) error {
	if now.Before(leaf.NotBefore) || now.After(leaf.NotAfter) {
		return fmt.Errorf("the certificate is valid only from %s to %s", leaf.NotBefore.Format(time.RFC3339), leaf.NotAfter.Format(time.RFC3339))
	}
	return nil
}

// ServerConfig gives each handshake the latest pair. It offers HTTP/1.1 alone, which WebSockets need.
func (p *Pair) ServerConfig() *tls.Config {
	return &tls.Config{
		NextProtos:     []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.Get(), nil },
	}
}
