package lobby

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
)

// distance is added to each round trip to the distant server.
const distance = time.Millisecond

// database is somewhere to make new stores.
type database struct {
	name string
	// prefix is that of its figures.
	prefix   string
	newStore func() (address string, err error)
}

// databases leaves PostgreSQL out, and says so, if it is not installed.
func databases(dir string) (all []database, stop func(), err error) {
	files := 0
	all = []database{{"SQLite", "", func() (string, error) {
		files++
		return filepath.Join(dir, fmt.Sprint(files, ".db")), nil
	}}}
	server, err := pgtest.New()
	if errors.Is(err, pgtest.ErrMissing) {
		fmt.Fprintf(os.Stderr, "leaving out PostgreSQL: %v\n", err)
		return all, func() {}, nil
	} else if err != nil {
		return nil, nil, err
	}
	relay, err := net.Listen("unix", filepath.Join(dir, ".s.PGSQL.5432"))
	if err != nil {
		server.Close()
		return nil, nil, err
	}
	go delayEach(relay, server)
	distant := func() (string, error) {
		address, err := server.NewURL()
		u, _ := url.Parse(address) // it is well formed
		options := u.Query()
		options.Set("host", dir)
		u.RawQuery = options.Encode()
		return u.String(), err
	}
	return append(all, database{"PostgreSQL", "postgres_", server.NewURL}, database{"PostgreSQL, distant", "postgres_distant_", distant}),
		func() { _ = relay.Close(); server.Close() }, nil
}

func delayEach(relay net.Listener, server *pgtest.Server) {
	for {
		client, err := relay.Accept()
		if err != nil {
			return
		}
		upstream, err := server.Dial()
		if err != nil {
			_ = client.Close()
			continue
		}
		go delay(upstream, client)
		go func() {
			defer client.Close()
			_, _ = io.Copy(client, upstream) // until either end closes
		}()
	}
}

// delay makes bytes late without making them fewer, as a long wire does.
func delay(to, from net.Conn) {
	type packet struct {
		due  time.Time
		data []byte
	}
	wire := make(chan packet, 256)
	defer close(wire)
	go func() {
		defer to.Close()
		for p := range wire {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // the other direction notices a closed end
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		wire <- packet{time.Now().Add(distance), slices.Clone(buffer[:n])}
	}
}

// roundTrip is the median time of an empty query, in milliseconds.
func (d database) roundTrip() (float64, error) {
	address, err := d.newStore()
	if err != nil || !postgres.IsURL(address) {
		return 0, err
	}
	db, err := postgres.Open(address)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	var times []time.Duration
	for err == nil && len(times) < 200 {
		start := time.Now()
		err = db.Readers[0].Query(`SELECT 1`, nil, func(store.Scanner) error { return nil })
		times = append(times, time.Since(start))
	}
	return median(times), err
}
