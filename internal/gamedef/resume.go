package gamedef

// Resumes reports whether a node can save the game's matches and restore them.
// Lockstep needs nothing of the game, since its frames are all its state.
func (s Spec) Resumes() bool { return s.Kind != StateSync || s.State.Snapshot != nil }
