package socket

import (
	"net/netip"
	"testing"
)

func TestAnAddressSurvivesTheSystemsForm(t *testing.T) {
	for _, text := range []string{"127.0.0.1:7400", "[::1]:65535", "[fe80::1%lo]:1", "[fe80::1%99999]:1"} {
		var s sockaddr
		want := netip.MustParseAddrPort(text)
		if s.set(want); s.get() != want {
			t.Errorf("%v came back as %v", want, s.get())
		}
	}
}
