package gateway

import (
	"bytes"
	"context"
	"encoding/binary"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// pair connects a conn to a client, over a real socket.
func pair(t *testing.T) (*conn, *websocket.Conn) {
	t.Helper()
	accepted := make(chan *conn, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, out, err := accept(w, r); err == nil {
			accepted <- newConn(socket, out, Limits{Ping: time.Hour, Pong: time.Hour})
		}
	}))
	t.Cleanup(server.Close)
	client, _, err := websocket.Dial(t.Context(), server.URL, nil) //nolint:bodyclose // Dial does
	if err != nil {
		t.Fatal(err)
	}
	c := <-accepted
	t.Cleanup(func() { _, _ = client.CloseNow(), c.socket.CloseNow() })
	return c, client
}

func numbered(n int) []byte { return binary.BigEndian.AppendUint32(make([]byte, n%3000), uint32(n)) }

// fill sends until the connection refuses, which it must if nobody reads.
func fill(t *testing.T, c *conn) (sent int) {
	t.Helper()
	for c.Send(nil, numbered(sent)) {
		if sent++; sent > 100_000 {
			t.Fatal("the connection took 150 MB that nobody read")
		}
	}
	return sent
}

func TestASlowReaderGetsAllThatWasTakenInOrderAndThenTheClose(t *testing.T) {
	c, client := pair(t)
	sent := fill(t, c)
	if backlog := c.out.backlog(); backlog > maxBacklog+4000 {
		t.Errorf("%d bytes wait", backlog)
	}
	c.Close(numbered(sent))
	for n := range sent + 1 {
		if _, got, err := client.Read(t.Context()); err != nil || !bytes.Equal(got, numbered(n)) {
			t.Fatalf("message %d of %d has %d bytes: %v", n, sent, len(got), err)
		}
	}
	if _, _, err := client.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusNormalClosure {
		t.Errorf("the connection ended with %v", err)
	}
	c.wait()
}

func TestAClientThatPingsIsAnsweredOnlyWhileItReads(t *testing.T) {
	c, client := pair(t)
	go func() { _, _ = c.read(context.Background()) }()
	go func() { _, _, _ = client.Read(t.Context()) }()
	if err := client.Ping(t.Context()); err != nil {
		t.Fatal(err)
	}
	c.out.cork(true) // as if the system took nothing
	_, _ = c.out.Write(make([]byte, maxBacklog))
	if c.out.mayPong(t.Context(), nil) {
		t.Error("a pong may join a full backlog")
	}
}

func TestClosingAStuckSocketEndsItsReaderAndItsWriter(t *testing.T) {
	c, _ := pair(t)
	read := make(chan error)
	go func() {
		_, err := c.read(context.Background())
		read <- err
	}()
	fill(t, c)
	c.Close(nil)
	c.ping() // the time for the backlog is up
	if <-read == nil {
		t.Error("a closed socket gave a message")
	}
	c.wait()
}
