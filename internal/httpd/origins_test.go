package httpd

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	origins, err := ParseOrigins([]string{"https://Game.example:443/", " https://*.cdn.example", "capacitor://app"})
	if err != nil {
		t.Fatal(err)
	}
	origins.Own("node.example:7410")
	guard := origins.Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), slog.New(slog.DiscardHandler))
	for origin, allowed := range map[string]bool{
		"https://game.example": true, "https://a.b.cdn.example": true, "capacitor://app": true,
		"http://lobby.example:7400": true, "http://localhost:5173": true, "http://[::1]:7400": true, "http://node.example": true,
		"http://game.example": false, "https://game.example:8443": false, "https://game.example.other.example": false,
		"https://cdn.example": false, "https://xcdn.example": false, "http://lobby.example": false, "null": false,
	} {
		for method, want := range map[string]int{http.MethodPut: http.StatusOK, http.MethodOptions: http.StatusNoContent} {
			r, w := httptest.NewRequest(method, "http://lobby.example:7400/v1/me/ticket", nil), httptest.NewRecorder()
			r.Header.Set("Origin", origin)
			r.Header.Set("Access-Control-Request-Method", http.MethodPut)
			if guard.ServeHTTP(w, r); !allowed {
				want = http.StatusForbidden
			}
			if w.Code != want || (w.Header().Get("Access-Control-Allow-Origin") == origin) != allowed {
				t.Errorf("%s from %s: %d %v, want %d", method, origin, w.Code, w.Header(), want)
			}
		}
	}
}

func TestABadOriginIsNamed(t *testing.T) {
	for _, text := range []string{"", "example.com", "localhost:8080", "https://example.com/game", "https://a.*.com", "https://*", "https://u@example.com"} {
		if _, err := ParseOrigins([]string{text}); err == nil || !strings.Contains(err.Error(), `"`+text+`"`) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
