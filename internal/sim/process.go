package sim

import "time"

// process is something that can crash, pause and have its clock jump.
type process struct {
	world *world
	name  string
	alive bool
	// life counts the starts. What an earlier life scheduled never runs.
	life      int
	startedAt time.Duration
	resumesAt time.Duration
	jumped    time.Duration
	lobby     int // the one that it calls
}

func (p *process) begin() {
	p.alive, p.startedAt, p.resumesAt, p.jumped = true, p.world.now, 0, 0
	p.life++
	p.note("starts")
}

// uptime is the process's monotonic clock. It runs on through a pause.
func (p *process) uptime() time.Duration { return p.world.now - p.startedAt + p.jumped }

func (p *process) running() bool { return p.alive && p.resumesAt <= p.world.now }

// after runs do in this life of the process, once it is not paused.
func (p *process) after(delay time.Duration, do func()) {
	life := p.life
	p.world.after(delay, func() {
		switch {
		case !p.alive || p.life != life:
		case !p.running():
			// What piled up during a pause runs in no particular order.
			p.after(p.resumesAt-p.world.now+p.world.between(0, 5*time.Millisecond), do)
		default:
			do()
		}
	})
}

func (p *process) pause(d time.Duration) {
	p.resumesAt = max(p.resumesAt, p.world.now+d)
	p.note("pauses for %v", d.Round(time.Millisecond))
}

func (p *process) note(format string, args ...any) { p.world.note(p.name, format, args...) }

// alarm is a timer that can be set again, which cancels the earlier setting.
type alarm struct {
	at       time.Duration
	settings int
	set      bool
}

// ringBy makes sure that the alarm rings within the delay.
func (a *alarm) ringBy(p *process, delay time.Duration, ring func()) {
	if a.set && a.at <= p.world.now+delay {
		return
	}
	a.settings++
	a.set, a.at = true, p.world.now+delay
	setting := a.settings
	p.after(delay, func() {
		if a.settings == setting {
			a.set = false
			ring()
		}
	})
}
