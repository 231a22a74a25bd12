package store

// checkResume wants a room to have been played once more than it was interrupted, at most, and never to go back to a queue.
func (a *auditor) checkResume(r *Room) {
	played := 0
	for _, attempt := range r.Attempts {
		if attempt.Played {
			played++
		}
	}
	switch count := r.Resume.Count; {
	case r.State == RolledBack && played > 0:
		a.report("room %q was played, and is rolled back", r.ID)
	case played > count+1, played < count, r.State.Live() && (played > count) != (r.State == Active):
		a.report("room %q is %s, was played on %d attempts and interrupted %d times", r.ID, r.State, played, count)
	case count > 0 && r.Cause() == NoShow:
		a.report("room %q was resumed, and ended as a no-show", r.ID)
	case r.Resuming() && r.Resume.Key == "":
		a.report("room %q is to be resumed, and has no key", r.ID)
	case !r.State.Live() && r.Resume.Key != "":
		a.report("room %q is %s, and still has its key", r.ID, r.State)
	}
}

// checkCheckpoints wants no checkpoint to outlive its room. It does not read them.
func (a *auditor) checkCheckpoints() {
	for _, id := range all(a.tx, scanValue[string], `SELECT room_id FROM (SELECT room_id FROM checkpoints UNION SELECT room_id FROM checkpoint_runs) AS saved
		WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE id = saved.room_id AND ended_at IS NULL) ORDER BY room_id`) {
		a.report("room %q has a checkpoint, and is not live", id)
	}
}
