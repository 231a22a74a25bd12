package main

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/skirmish/skirmish/client"
)

const studioConfig = `
login: {device: false, jwt: {jwks_url: %q, issuer: studio, audience: game}}
queues: [{name: relay, game: relay, rating: {system: glicko2}, settings: {Map: dunes}}]
`

func (s *server) operate(method, path, body string) {
	s.t.Helper()
	request, _ := http.NewRequestWithContext(s.t.Context(), method, s.admin+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s %s: %s", method, path, response.Status)
	}
}

func TestAStudiosDataGoesInAndOutAndIsErased(t *testing.T) {
	t.Parallel()
	public, private, _ := ed25519.GenerateKey(nil)
	jwks := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	defer jwks.Close()
	data, names := t.TempDir(), [2]string{"李小龙", "Zoë"}
	s := startServer(t, "serve", secrets, "serve", "--data", data, "--config", writeFile(t, fmt.Sprintf(studioConfig, jwks.URL)), "--words", writeFile(t, "darn"))
	want := func(got any, want string) {
		t.Helper()
		if fmt.Sprint(got) != want {
			t.Fatalf("got %v, want %s", got, want)
		}
	}

	d, ids := &duel{t: t, queue: "relay"}, [2]string{}
	for i, name := range names {
		d.clients[i], _ = client.New(client.Options{Lobby: s.players, Token: func(context.Context) (string, error) {
			claims := jwt.MapClaims{"iss": "studio", "aud": "game", "sub": fmt.Sprint("account-", i), "exp": time.Now().Unix() + 60}
			return jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(private)
		}})
		me, err := d.clients[i].SetName(t.Context(), name)
		want(err, "<nil>")
		ids[i] = me.ID
	}
	_, err := d.clients[0].SetName(t.Context(), "Darn")
	want(client.Code(err), "name_not_allowed")
	s.operate(http.MethodPut, "/v1/admin/players/"+ids[0]+"/profile", `{"profile": {"Level": 7}}`)
	d.both(func(ctx context.Context, i int) (err error) {
		if d.rooms[i], err = d.clients[i].Play(ctx, client.Ticket{Queue: "relay", Data: json.RawMessage(`{"Axe": true}`)}); err == nil {
			t.Cleanup(d.rooms[i].Close)
		}
		return err
	})
	match, place := d.rooms[1].Match(), d.rooms[0].Match().Seat
	seat := match.Seats[place]
	want(fmt.Sprintf("%s %s %s %s", seat.Name, seat.Profile, seat.Data, match.Settings), `李小龙 {"Level":7} {"Axe":true} {"Map":"dunes"}`)
	d.play(2)
	d.finish()
	until(t, "the replay is there", func() bool { _, err := d.clients[1].Replay(t.Context(), match.RoomID); return err == nil })

	board, err := d.clients[1].Leaderboard(t.Context(), "relay", client.PageOptions{Limit: 1})
	want(err, "<nil>")
	want(fmt.Sprintf("%s %.2f, %d of %d", board.Standings[0].Name, board.Standings[0].Rating, board.Me.Rank, board.Players), "李小龙 1662.31, 2 of 2")
	board, _ = d.clients[1].Leaderboard(t.Context(), "relay", client.PageOptions{After: board.Next})
	want(board.Standings[0].Name+board.Next, "Zoë")
	feed, _ := get(s.admin+"/v1/admin/results", adminToken)
	want(strings.Contains(feed, `"account":"account-0"`), "true")

	s.operate(http.MethodDelete, "/v1/admin/players/"+ids[0], "")
	history, err := d.clients[1].Matches(t.Context(), client.PageOptions{})
	matches := history.Matches
	want(err, "<nil>")
	gone, own := matches[0].Seats[place], matches[0].Seats[1-place]
	want(fmt.Sprintf("%v %q, %s %.2f", gone.Erased, gone.Name, own.Name, *own.RatingChange), `true "", Zoë -162.31`)
	_, err = d.clients[1].Replay(t.Context(), match.RoomID)
	want(client.Code(err), "no_replay")
	me, err := d.clients[0].Me(t.Context())
	want([]any{me.ID == ids[0], me.Name, len(me.Ratings), err}, "[false  0 <nil>]")
	audit(t, data+"/skirmish.db")
}
