package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/skirmish/skirmish/internal/watched"
)

// dialTimeout bounds a connection attempt, which net/http lets outlive its request.
const dialTimeout = 10 * time.Second

// Authorities are those that a client believes in place of the system's.
type Authorities = watched.Value[*x509.CertPool]

// LoadAuthorities reads a file of one or more certificates.
func LoadAuthorities(path string) (*Authorities, error) {
	return watched.Load(func(contents [][]byte) (*x509.CertPool, error) {
		certificates, err := parseCertificates(contents[0])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		pool := x509.NewCertPool()
		for _, certificate := range certificates {
			pool.AddCert(certificate)
		}
		return pool, nil
	}, path)
}

// Trust decides which servers a process believes. The zero value believes the system's authorities.
type Trust struct {
	Authorities *Authorities
	// Own is served by this process at OwnAddress, which it need not name.
	Own        *Pair
	OwnAddress string
}

// Config returns the settings for a connection to any other process, as of now.
func (t Trust) Config() *tls.Config {
	if t.Authorities == nil {
		return &tls.Config{}
	}
	return &tls.Config{RootCAs: t.Authorities.Get()}
}

// Dial opens a connection and checks the server's certificate.
func (t Trust) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: t.Config()}
	if t.Own != nil && address == t.OwnAddress {
		dialer.Config.InsecureSkipVerify = true // for a stricter check: that it is the very certificate
		dialer.Config.VerifyConnection = func(state tls.ConnectionState) error {
			if !state.PeerCertificates[0].Equal(t.Own.Get().Leaf) {
				return errors.New("the certificate at this process's own address is not its own")
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, address)
}
