package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// A retry comes after up to firstRetry, then twice as late each time, up to
// maxRetry: far less than a ticket's life or the time that a player may be away.
const (
	firstRetry = 100 * time.Millisecond
	maxRetry   = 2 * time.Second
)

// backoff spaces out the retries of one task.
type backoff struct {
	onRetry func(error)
	ceiling time.Duration
	// limit is the highest ceiling, and wake cuts a wait short.
	limit time.Duration
	wake  signal
}

func (c *Client) backoff() backoff { return backoff{onRetry: c.options.OnRetry, limit: maxRetry} }

// wait sleeps after a failure, for a time that is spread so that a crowd does not
// return at once. If ctx ends, its error also names the failure.
func (b *backoff) wait(ctx context.Context, failure error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if b.onRetry != nil {
		b.onRetry(failure)
	}
	b.ceiling = min(b.limit, max(firstRetry, 2*b.ceiling))
	delay := b.ceiling/2 + rand.N(b.ceiling/2)
	if refusal, ok := errors.AsType[*Error](failure); ok {
		delay += refusal.RetryAfter
	}
	select {
	case <-time.After(delay):
		return nil
	case <-b.wake:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w, after: %w", ctx.Err(), failure)
	}
}

// insist repeats a call to the lobby until it works or fails for good.
func (c *Client) insist(ctx context.Context, call func() (Status, error)) (Status, error) {
	retries := c.backoff()
	for {
		status, err := call()
		if err == nil || !passing(err) {
			return status, err
		}
		if err := retries.wait(ctx, err); err != nil {
			return Status{}, err
		}
	}
}
