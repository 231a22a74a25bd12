package cli

import (
	"net"
	"testing"
)

func TestAdvertisedAddresses(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for flag, want := range map[string]string{
		"n1.example.com": "n1.example.com:" + port, "n1.example.com:443": "n1.example.com:443",
		"2001:db8::1": "[2001:db8::1]:" + port, "[2001:db8::1]:9": "[2001:db8::1]:9",
		":9": "", "a:0": "", "a:65536": "", "a:": "", "wss://a": "", "a b": "", "a,b": "", "0.0.0.0": "", "[::]:9": "",
	} {
		if valid := validAdvertised(flag); valid != (want != "") || valid && reachable(listener, flag) != want {
			t.Errorf("--advertise %s is valid: %v, and gives %s; want %q", flag, valid, reachable(listener, flag), want)
		}
	}
	for flag, want := range map[string]bool{"wss://a/v1/play": true, "ws://a:1/n1": true, "wss://a": false, "https://a/v1/play": false, "a/v1/play": false} {
		if validWebSocketURL(flag) != want {
			t.Errorf("--websocket-url %s is valid: %v", flag, !want)
		}
	}
}
