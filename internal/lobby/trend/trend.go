// Package trend keeps the last hour of each queue's size, waits and ratings, for
// operators to look at. It is in memory and decides nothing; Prometheus is for longer spans.
package trend

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

const (
	// Every is the time between samples.
	Every = 5 * time.Second
	// MaxSamples is how many are kept for each queue: an hour's.
	MaxSamples = 720
	// maxRecent is how many of a queue's last matched players are remembered.
	maxRecent = 1000
)

// Player is one who waits, or who has been matched after that wait.
type Player struct {
	Rating float64
	Waited time.Duration
}

// Sample is a queue at one time, with the matches since the sample before.
type Sample struct {
	At        time.Time `json:"at"`
	Waiting   int       `json:"waiting" doc:"Players who were queued"`
	Matched   int       `json:"matched" doc:"Players matched since the sample before"`
	Waits     *Spread   `json:"waits,omitempty" doc:"Seconds that those queued had waited so far"`
	MatchedIn *Spread   `json:"matched_in,omitempty" doc:"Seconds that those matched had waited; of the last 1,000 if there were more"`
	Ratings   *Spread   `json:"ratings,omitempty" doc:"Of both together"`
}

// Recorder is safe for concurrent use.
type Recorder struct {
	mu     sync.Mutex
	queues map[string]*series
}

type series struct {
	samples []Sample
	recent  []Player
	matched int // since the last sample
}

// NewRecorder returns a recorder of those queues. It ignores any other.
func NewRecorder(queues ...string) *Recorder {
	r := &Recorder{}
	r.Keep(queues...)
	return r
}

// Keep records those queues from now on, and forgets any other.
func (r *Recorder) Keep(queues ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := make(map[string]*series, len(queues))
	for _, name := range queues {
		kept[name] = cmp.Or(r.queues[name], &series{})
	}
	r.queues = kept
}

// Matched notes a player who got a room.
func (r *Recorder) Matched(queue string, p Player) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.queues[queue]; s != nil {
		s.matched++
		s.recent = append(last(s.recent, maxRecent-1), p)
	}
}

// Record adds a sample to each queue.
func (r *Recorder) Record(at time.Time, waiting map[string][]Player) {
	r.mu.Lock()
	queues := r.queues // Keep replaces the map, and never changes it
	r.mu.Unlock()
	for name, s := range queues {
		r.mu.Lock()
		count, matched := s.matched, slices.Clone(last(s.recent, s.matched))
		s.matched = 0
		r.mu.Unlock()

		// Sorting a long queue takes milliseconds, and Matched is called by whoever commits.
		sample := Sample{
			At: at, Waiting: len(waiting[name]), Matched: count,
			Waits: Waits(waiting[name]), MatchedIn: Waits(matched), Ratings: spreadOf(ratings(waiting[name], matched)),
		}
		r.mu.Lock()
		s.samples = append(last(s.samples, MaxSamples-1), sample)
		r.mu.Unlock()
	}
}

// History returns a queue's latest samples, oldest first.
func (r *Recorder) History(queue string, most int) []Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.queues[queue]; s != nil {
		return append([]Sample{}, last(s.samples, most)...)
	}
	return nil
}

// Recent returns the last players whom a queue matched.
func (r *Recorder) Recent(queue string) []Player {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.queues[queue]; s != nil {
		return slices.Clone(s.recent)
	}
	return nil
}

func last[T any](s []T, n int) []T { return s[max(len(s)-n, 0):] }
