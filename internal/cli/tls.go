package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"

	"github.com/skirmish/skirmish/internal/certs"
	"github.com/skirmish/skirmish/internal/httpd"
)

// tlsFlags name the files of a server's certificates, and of the authorities that it believes.
type tlsFlags struct {
	cert, key           string
	adminCert, adminKey string
	adminPlain          bool
	authorities         string
}

func (f *tlsFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.cert, "tls-cert", "", "the PEM `FILE` of a certificate chain, for TLS on both listeners; it is read again when it changes")
	flags.StringVar(&f.key, "tls-key", "", "the PEM `FILE` of its key (default: that of --tls-cert)")
	flags.StringVar(&f.adminCert, "admin-tls-cert", "", "the `FILE` of another certificate chain, for --admin-listen alone")
	flags.StringVar(&f.adminKey, "admin-tls-key", "", "the `FILE` of its key (default: that of --admin-tls-cert)")
	flags.BoolVar(&f.adminPlain, "admin-plain", false, "keep --admin-listen on plain HTTP, despite --tls-cert")
	addAuthoritiesFlag(flags, &f.authorities)
}

func addAuthoritiesFlag(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "tls-ca", "", "the PEM `FILE` of the authorities that sign lobbies' and nodes' certificates (default: the system's)")
}

func loadTrust(authorities string) (trust certs.Trust, err error) {
	if authorities != "" {
		if trust.Authorities, err = certs.LoadAuthorities(authorities); err != nil {
			err = fmt.Errorf("--tls-ca: %w", err)
		}
	}
	return trust, err
}

// secure turns TLS on for the listeners that the flags ask it for.
func (p *process) secure(f tlsFlags) (err error) {
	switch {
	case f.cert == "" && f.key != "":
		return usagef("--tls-key needs --tls-cert")
	case f.adminCert == "" && f.adminKey != "":
		return usagef("--admin-tls-key needs --admin-tls-cert")
	case f.adminCert != "" && f.adminPlain:
		return usagef("--admin-tls-cert and --admin-plain contradict each other")
	}
	if p.trust, err = loadTrust(f.authorities); err != nil {
		return err
	}
	if p.trust.Authorities != nil {
		p.watch("tls-ca", p.trust.Authorities.Refresh)
	}
	if p.playerPair, err = p.loadPair("tls-cert", f.cert, f.key); err != nil {
		return err
	}
	if p.adminPair, err = p.loadPair("admin-tls-cert", f.adminCert, f.adminKey); err != nil {
		return err
	}
	if !f.adminPlain {
		p.adminPair = cmp.Or(p.adminPair, p.playerPair)
	}
	if p.playerPair != nil {
		p.playerListener.TLS = p.playerPair.ServerConfig()
	}
	if p.adminPair != nil {
		p.adminListener.TLS = p.adminPair.ServerConfig()
		p.trust.Own, p.trust.OwnAddress = p.adminPair, localAddress(p.adminListener)
	}
	return nil
}

// loadPair returns nil for a flag that is not set.
func (p *process) loadPair(flag, cert, key string) (*certs.Pair, error) {
	if cert == "" {
		return nil, nil
	}
	pair, err := certs.LoadPair(cert, cmp.Or(key, cert), time.Now)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	if err := certs.CheckDates(pair.Get().Leaf, time.Now()); err != nil {
		p.log.Error("clients will refuse this certificate", "flag", flag, "error", err)
	}
	p.watch(flag, pair.Refresh)
	p.metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "skirmish_certificate_expiry_timestamp_seconds", Help: "When the certificate in use expires.", ConstLabels: prometheus.Labels{"flag": flag},
	}, func() float64 { return float64(pair.Get().Leaf.NotAfter.Unix()) }))
	return pair, nil
}

// checkNamed warns of an address that is handed out with a certificate that does not name it.
func (p *process) checkNamed(pair *certs.Pair, address, remedy string) {
	if u, err := url.Parse(address); pair != nil && err == nil {
		if err := pair.Get().Leaf.VerifyHostname(u.Hostname()); err != nil {
			p.log.Warn("the certificate does not name the address that this node hands out: "+remedy, "address", address, "error", err)
		}
	}
}

// urlOf returns the URL of a listener at an address. The scheme is http or ws.
func urlOf(listener *httpd.Listener, scheme, address string) string {
	if listener.TLS != nil {
		scheme += "s"
	}
	return scheme + "://" + address
}
