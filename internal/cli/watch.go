package cli

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// watchEvery is how soon a new certificate or secret is in use.
var watchEvery = time.Second

// watch keeps the file that a flag names in force while the process runs. Call it before any other part is added,
// so that it goes on through a drain.
func (p *process) watch(flag string, refresh func() (changed bool, err error)) {
	failing := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "skirmish_file_unusable", Help: "1 while a certificate or secret file cannot be used, so that an older one is.",
		ConstLabels: prometheus.Labels{"flag": flag},
	})
	p.metrics.MustRegister(failing)
	p.parts = append(p.parts, part{ready: func() bool { return true }, run: func(ctx context.Context) error {
		for tick, complaint := time.Tick(watchEvery), ""; ; {
			select {
			case <-ctx.Done():
				return nil
			case <-tick:
			}
			switch changed, err := refresh(); {
			case err != nil && err.Error() != complaint:
				complaint = err.Error()
				failing.Set(1)
				p.log.Error("a file cannot be used, so its last good contents stay in force", "flag", flag, "error", err)
			case err == nil && (changed || complaint != ""):
				complaint = ""
				failing.Set(0)
				p.log.Info("a file was read again", "flag", flag)
			}
		}
	}})
}
