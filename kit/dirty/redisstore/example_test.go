package redisstore_test

import (
	"context"
	"errors"
	"log"

	"github.com/redis/go-redis/v9"

	"github.com/skirmish/skirmish/kit/dirty"
	"github.com/skirmish/skirmish/kit/dirty/redisstore"
)

// This needs a Redis on the local machine. It leaves the hash hero:ann with the field gold.
func Example() {
	type Hero struct{ Gold int }
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:6379", ContextTimeoutEnabled: true})
	saver, err := dirty.NewSaver[string, Hero](redisstore.New(client, "hero:"), dirty.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(saver.Put("ann", Hero{Gold: 25}), saver.Close(context.Background()), client.Close()); err != nil {
		log.Fatal(err)
	}
}
