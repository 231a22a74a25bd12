package rudp_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/skirmish/skirmish/rudp"
)

func Example() {
	keys := map[string]string{"seat-1": "JBSWY3DPEHPK3PXPJBSWY3DPEH"} // from crypto/rand.Text
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	listener, err := rudp.Listen(socket, rudp.ListenConfig{
		Key: func(identity string) (string, bool) {
			key, ok := keys[identity]
			return key, ok
		},
		Accept: func(*rudp.Conn) rudp.Handler {
			return rudp.Handler{Message: func(c *rudp.Conn, channel rudp.Channel, data []byte) bool {
				if c.Send(channel, fmt.Appendf(nil, "%s said %s", c.Identity(), data)) != nil {
					return false // no room for the answer, so ask for the message again later
				}
				c.Close("game over")
				return true
			}}
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	conn, err := rudp.Dial(context.Background(), listener.Addr().String(), rudp.DialConfig{
		Identity: "seat-1",
		Key:      keys["seat-1"],
		Handler: rudp.Handler{Message: func(_ *rudp.Conn, _ rudp.Channel, data []byte) bool {
			fmt.Println(string(data))
			return true
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := conn.Send(rudp.Redundant, []byte("hello")); err != nil {
		log.Fatal(err)
	}
	<-conn.Done()
	fmt.Println(conn.Err())
	_ = listener.Close()
	// Output:
	// seat-1 said hello
	// rudp: closed by the peer: "game over"
}
