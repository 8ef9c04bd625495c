package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// Answer is a remembered answer. Package memory gives its hash and its sealed bytes their meaning.
type Answer struct {
	Hash      int64
	ListID    string
	CheckedAt time.Time
	Sealed    []byte
}

func scanAnswer(r row) (Answer, error) {
	var a Answer
	err := r.Scan(&a.Hash, millis{&a.CheckedAt}, &a.Sealed)
	return a, err
}

const answersQuery = `SELECT hash, checked_at, sealed FROM answers WHERE hash `

// Answers returns those that are stored under any of the hashes, without their ListID.
func (s *Store) Answers(ctx context.Context, hashes []int64) ([]Answer, error) {
	if len(hashes) == 1 {
		answer, err := scanAnswer(s.oneAnswer.QueryRowContext(ctx, hashes[0]))
		if errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		}
		return []Answer{answer}, err
	}
	if s.shared {
		return all(ctx, s.read, scanAnswer, answersQuery+`= ANY($1)`, hashes)
	}
	array, _ := json.Marshal(hashes) // numbers always encode
	return all(ctx, s.read, scanAnswer, answersQuery+`IN (SELECT value FROM json_each($1))`, string(array))
}

// AddAnswers stores answers with distinct hashes, each in place of an older one.
func (s *Store) AddAnswers(ctx context.Context, answers []Answer) error {
	const usualSize = 512 // with its indexes
	if err := s.CheckRoom(ctx, int64(len(answers))*usualSize); err != nil {
		return err
	}
	// In one order, or two nodes could deadlock.
	slices.SortFunc(answers, func(a, b Answer) int { return cmp.Compare(a.Hash, b.Hash) })
	return s.transact(ctx, func(tx *sql.Tx) error {
		_, err := upsertAll(ctx, tx, `
			INSERT INTO answers (hash, list_id, checked_at, sealed) VALUES %s
			ON CONFLICT (hash) DO UPDATE SET list_id = excluded.list_id, checked_at = excluded.checked_at, sealed = excluded.sealed
			WHERE excluded.checked_at >= answers.checked_at`,
			answers, func(a Answer) []any { return []any{a.Hash, a.ListID, a.CheckedAt.UnixMilli(), a.Sealed} })
		if err != nil {
			return err
		}
		lists := map[string]bool{}
		for _, answer := range answers {
			lists[answer.ListID] = true
		}
		for id := range lists {
			if err := exec(ctx, tx, `DELETE FROM answers WHERE list_id = (SELECT id FROM erased_lists WHERE id = $1)`, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// EraseAnswersOf erases the answers that a list brought, and any that it is still bringing.
func (s *Store) EraseAnswersOf(ctx context.Context, listID string) error {
	err := exec(ctx, s.write, `INSERT INTO erased_lists (id, erased_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, listID, time.Now().UnixMilli())
	if err != nil {
		return err
	}
	if err := s.eraseAnswers(ctx, `list_id = $1`, listID); err != nil {
		return err
	}
	// Once more, for an answer that another node was committing meanwhile.
	return s.changeMemory(ctx, func(tx *sql.Tx) error { return exec(ctx, tx, `DELETE FROM answers WHERE list_id = $1`, listID) })
}

// EraseOldMemory erases the answers from before oldest, and the imports that no longer count.
func (s *Store) EraseOldMemory(ctx context.Context, oldest time.Time) error {
	now := time.Now()
	if err := s.eraseAnswers(ctx, `checked_at < $1`, oldest.UnixMilli()); err != nil {
		return err
	}
	return errors.Join(
		exec(ctx, s.write, `DELETE FROM erased_lists WHERE erased_at < $1`, now.Add(-24*time.Hour).UnixMilli()),
		exec(ctx, s.write, `DELETE FROM imports WHERE expires_at BETWEEN 1 AND $1`, now.UnixMilli()))
}

// eraseAnswers goes in small steps, which hold up no other writer.
func (s *Store) eraseAnswers(ctx context.Context, condition string, arg any) error {
	step := `DELETE FROM answers WHERE hash IN (SELECT hash FROM answers WHERE ` + condition + ` LIMIT 1000)`
	for {
		err := s.serially(ctx, erasing, func(tx *sql.Tx) error { return change(ctx, tx, ErrNotFound, step, arg) })
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
