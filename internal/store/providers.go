package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"time"
)

const providerRetention = 48 * time.Hour

// Providers keeps the records of the mail providers that one identity probes.
type Providers struct {
	db       *Lazy
	identity string
}

// Providers is shared by every process that probes under this HELO name and through this proxy.
func (l *Lazy) Providers(helo, proxy string) *Providers {
	sum := sha256.Sum256([]byte(strings.ToLower(helo) + " " + proxy)) // the proxy may hold a password
	return &Providers{l, hex.EncodeToString(sum[:12])}
}

// Update calls change for each name with its record, which is nil if there is none, and
// saves what change returns unless that is nil. No other Update comes between.
func (p *Providers) Update(ctx context.Context, names []string, change func(name string, record []byte) []byte) error {
	s, err := p.db.Open(ctx)
	if err != nil {
		return err
	}
	return s.serially(ctx, lock("providers "+p.identity), func(tx *sql.Tx) error {
		read, err := tx.PrepareContext(ctx, `SELECT record FROM providers WHERE identity = $1 AND name = $2`)
		if err != nil {
			return err
		}
		write, err := tx.PrepareContext(ctx, `
			INSERT INTO providers (identity, name, record, updated_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (identity, name) DO UPDATE SET record = $3, updated_at = $4`)
		if err != nil {
			return err
		}
		now := time.Now()
		for _, name := range names {
			record, err := scanOne[[]byte](read.QueryRow(p.identity, name))
			if err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
			if record = change(name, record); record == nil {
				continue
			}
			if _, err := write.Exec(p.identity, name, record, now.UnixMilli()); err != nil {
				return err
			}
		}
		return exec(ctx, tx, `DELETE FROM providers WHERE updated_at < $1`, now.Add(-providerRetention).UnixMilli())
	})
}

// Records returns those named, or with no names all. It creates no database.
func (p *Providers) Records(ctx context.Context, names ...string) (map[string][]byte, error) {
	s, err := p.db.Existing(ctx)
	if errors.Is(err, ErrNoDatabase) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	query, args := `SELECT name, record FROM providers WHERE identity = $1`, []any{p.identity}
	if len(names) > 0 {
		places := make([]string, len(names))
		for i, name := range names {
			args, places[i] = append(args, name), "$"+strconv.Itoa(i+2)
		}
		query += ` AND name IN (` + strings.Join(places, ", ") + `)`
	}
	records := map[string][]byte{}
	_, err = all(ctx, s.read, func(r row) (name string, _ error) {
		var record []byte
		err := r.Scan(&name, &record)
		records[name] = record
		return name, err
	}, query, args...)
	return records, err
}
