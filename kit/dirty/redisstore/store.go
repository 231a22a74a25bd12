// Package redisstore keeps a dirty.Saver's records in Redis, one hash each.
package redisstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/skirmish/skirmish/kit/dirty"
)

type store struct {
	client redis.Cmdable
	prefix string
}

// New returns a store whose hashes are named prefix plus a record's key. The
// client stays the caller's; set its ContextTimeoutEnabled so that it heeds the saver's timeout.
func New(client redis.Cmdable, prefix string) dirty.Store {
	return store{client, prefix}
}

func (s store) name(key any) string { return s.prefix + fmt.Sprint(key) }

// Save takes two pipelines. The first finds the hashes that Redis lacks, which
// it may have evicted or lost in a restart; those are written whole.
func (s store) Save(ctx context.Context, records []dirty.Record) error {
	pipe := s.client.Pipeline()
	exists := make([]*redis.IntCmd, len(records))
	for i, record := range records {
		exists[i] = pipe.Exists(ctx, s.name(record.Key))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	for i, record := range records {
		var pairs []any
		for _, f := range record.Fields {
			if f.Changed || exists[i].Val() == 0 {
				pairs = append(pairs, f.Name, f.Value)
			}
		}
		pipe.HSet(ctx, s.name(record.Key), pairs...)
	}
	writes, err := pipe.Exec(ctx)
	if err == nil {
		return nil
	}
	if _, isReply := errors.AsType[redis.Error](err); isReply {
		// Only a failure that a command owns up to spares the others.
		for i, write := range writes {
			if records[i].Err = write.Err(); records[i].Err != nil {
				err = nil
			}
		}
	}
	if err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	return nil
}

func (s store) Load(ctx context.Context, key any, _ []string) (map[string]string, bool, error) {
	values, err := s.client.HGetAll(ctx, s.name(key)).Result()
	if err != nil {
		return nil, false, fmt.Errorf("redis: %w", err)
	}
	return values, len(values) > 0, nil
}
