package store

import "context"

// Secret returns the 256 random bits kept under a name, drawing them the first time.
func (s *Store) Secret(ctx context.Context, name string) ([]byte, error) {
	var secret string
	err := s.write(ctx, func(t *tx) error {
		t.exec(`INSERT INTO secrets (name, value) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING`, name, t.random()+t.random())
		secret, _ = one(t, scanValue[string], `SELECT value FROM secrets WHERE name = $1`, name)
		return nil
	})
	return []byte(secret), err
}
