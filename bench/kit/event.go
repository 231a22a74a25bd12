package kit

import (
	"fmt"

	eventbus "github.com/asaskevich/EventBus"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/kit/event"
)

func publishing(r *report.Report) error {
	const handlers, events = 10, 50_000
	type damaged struct{ source, target, amount int }
	var ours event.Bus
	theirs := eventbus.New()
	var ourTotal, theirTotal int
	for range handlers {
		event.Subscribe(&ours, func(e damaged) { ourTotal += e.amount })
		if err := theirs.Subscribe("damaged", func(e damaged) { theirTotal += e.amount }); err != nil {
			return err
		}
	}
	times := race(events, func() {
		for i := range events {
			_ = event.Publish(&ours, damaged{1, 2, i}) // a failure shows in the total
		}
	}, func() {
		for i := range events {
			theirs.Publish("damaged", damaged{1, 2, i})
		}
	})
	if ourTotal != theirTotal {
		return fmt.Errorf("the handlers' totals differ: %d and %d", ourTotal, theirTotal)
	}
	r.Table("Events: ten handlers",
		[]string{"", "one publish"},
		[]string{"event", ns(times[0])},
		[]string{"asaskevich/EventBus", ns(times[1])},
	)
	r.Ratio("event_publish", times[0], times[1], 0.05)
	return nil
}
