package aoi

// slot is an entity's number inside a space.
type slot = int32

type entity struct {
	was, now body // they differ only during a change
	// searched marks an entity that finds its own changes of sight, in both directions.
	searched bool
	listed   bool // is in the change being made
}

// sight is a change in what a watcher sees.
type sight struct {
	watcher, target slot
	gained          bool
}

// index finds entities by place.
type index interface {
	// update moves an entity from where it was to where it is now. Either may be nowhere.
	update(s slot)
	// near appends a superset of the entities that an indexed one, with body b, sees or is seen by.
	near(dst []slot, s slot, b body) []slot
}

// sweeper is an index that compares many small moves faster at once than one by one.
type sweeper interface {
	// split appends the changed entities that a sweep would not cover.
	split(dst, changed []slot) []slot
	// sweep records the changes of sight between entities that are not searched.
	sweep()
}

// world works out changes of sight by comparing distances before and after.
type world struct {
	entities []entity
	index    index

	sights                    []sight // waiting for delivery
	gains                     []sight // of the change being made, to follow its losses
	changed, singled, nearest []slot
}

// change lists an entity's new body for commit.
func (w *world) change(s slot, b body) {
	e := &w.entities[s]
	if e.now = b; !e.listed {
		e.listed = true
		w.changed = append(w.changed, s)
	}
}

// abort forgets the listed changes.
func (w *world) abort() {
	for _, s := range w.changed {
		w.entities[s].now = w.entities[s].was
	}
	w.settle()
}

// commit makes the listed changes. If notify is set, it records what they do to sight.
func (w *world) commit(notify bool) {
	var singles []slot
	sw, canSweep := w.index.(sweeper)
	if notify && canSweep {
		w.singled = sw.split(w.singled[:0], w.changed)
		singles = w.singled
	} else if notify {
		singles = w.changed
	}
	for _, s := range singles {
		w.entities[s].searched = true
	}
	for _, s := range singles {
		w.search(s, false)
	}
	for _, s := range w.changed {
		w.index.update(s)
	}
	for _, s := range singles {
		w.search(s, true)
	}
	if notify && len(singles) < len(w.changed) {
		sw.sweep()
	}
	w.sights, w.gains = append(w.sights, w.gains...), w.gains[:0]
	w.settle()
}

func (w *world) settle() {
	for _, s := range w.changed {
		e := &w.entities[s]
		e.was, e.searched, e.listed = e.now, false, false
	}
	w.changed = w.changed[:0]
}

// search records an entity's losses, around where it was, or its gains, around where it is.
func (w *world) search(s slot, gained bool) {
	e := &w.entities[s]
	here := e.was
	if gained {
		here = e.now
	}
	if !here.present() {
		return
	}
	was2, now2, want := e.was.radius*e.was.radius, e.now.radius*e.now.radius, 2*one(gained)-1
	w.nearest = w.index.near(w.nearest[:0], s, here)
	for _, o := range w.nearest {
		other := &w.entities[o]
		before, after := e.was.distance2(other.was.point), e.now.distance2(other.now.point)
		if one(after <= now2)-one(before <= was2) == want && o != s {
			w.record(sight{s, o, gained})
		}
		if theirs := other.now.radius * other.now.radius; one(after <= theirs)-one(before <= theirs) == want && !other.searched {
			w.record(sight{o, s, gained})
		}
	}
}

func (w *world) record(s sight) {
	if s.gained {
		w.gains = append(w.gains, s)
	} else {
		w.sights = append(w.sights, s)
	}
}
