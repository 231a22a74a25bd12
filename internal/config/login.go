package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Login says how players prove who they are.
type Login struct {
	// Device allows a login with nothing but a device's secret.
	Device bool `yaml:"device"`
	JWT    JWT  `yaml:"jwt"`
}

// JWT describes the tokens of a studio's own accounts. Without a URL there are none.
type JWT struct {
	URL      string `yaml:"jwks_url"`
	Issuer   string `yaml:"issuer"`
	Audience string `yaml:"audience"`
	// Algorithms may narrow PublicKeyAlgorithms.
	Algorithms []string `yaml:"algorithms"`
}

// PublicKeyAlgorithms are all that a studio may sign with. A JWKS is public, so it can hold no shared secret.
var PublicKeyAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

func (l Login) check(fail checker) {
	j := l.JWT
	if j.URL == "" && j.Issuer == "" && j.Audience == "" && len(j.Algorithms) == 0 {
		if !l.Device {
			fail("login.device", "is false and there is no login.jwt, so nobody could log in")
		}
		return
	}
	if u, err := url.Parse(j.URL); err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		fail("login.jwt.jwks_url", quote(j.URL)+" is not a URL such as https://id.example.com/.well-known/jwks.json")
	}
	if j.Issuer == "" {
		fail("login.jwt.issuer", "is missing; give the iss of your tokens")
	}
	if j.Audience == "" {
		fail("login.jwt.audience", "is missing; give the aud of the tokens that are meant for this game")
	}
	for i, name := range j.Algorithms {
		if !slices.Contains(PublicKeyAlgorithms, name) {
			fail(item("login.jwt.algorithms", i), fmt.Sprintf("%s is not allowed; use %s", quote(name), strings.Join(PublicKeyAlgorithms, ", ")))
		}
	}
}
