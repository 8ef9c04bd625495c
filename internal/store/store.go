// Package store keeps what must outlive the process: OAuth clients and their
// grants, API keys, members and sessions, throttles, the signing key, and list
// jobs with their queue.
//
// [Open] opens SQLite (sqlite.go) or PostgreSQL (postgres.go) and migrates it. Each
// other file holds one table's queries, in SQL that both run: $1 placeholders and
// times as Unix milliseconds. PostgreSQL has many writers, so every race is settled
// by one conditional statement, a row's lock, or [Store.serially].
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	sqlite3 "modernc.org/sqlite/lib"
)

const readers = 4

// Errors that callers tell apart from a failure of the database.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	ErrIssued   = errors.New("already issued")
)

// IsFull reports whether an error comes from a full disk.
func IsFull(err error) bool {
	return hasCode(err, sqlite3.SQLITE_FULL) || hasState(err, diskFull) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Store is an open database. Several processes may have the same one open.
type Store struct {
	// Reads have their own pool, so that they never queue behind writers.
	read, write  *sql.DB
	oneAnswer    *sql.Stmt // prepared, as a list with history may ask for each row in turn
	shared       bool
	name, folder string
	revocations  atomic.Uint64

	measureDisk func(folder string) (diskSpace, error) // tests have a small disk
	chores      sync.WaitGroup
	stopChores  func() // nil if there are none
}

// Open opens the database at a place: a PostgreSQL URL, or a folder for SQLite.
// It creates the folder and the file, private to the user, if they are missing.
func Open(ctx context.Context, place string) (*Store, error) {
	open, where := openSQLite, "in "+place+" (MAILKNOCK_DATA_DIR)"
	if isURL(place) {
		open, where = openPostgres, "at MAILKNOCK_DATABASE_URL"
	}
	s, err := open(ctx, place)
	if err != nil {
		return nil, fmt.Errorf("cannot open the database %s: %w", where, err)
	}
	s.oneAnswer, err = s.read.PrepareContext(ctx, answersQuery+`= $1`)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the database %s: %w", where, err), s.Close())
	}
	return s, nil
}

func isURL(place string) bool { return strings.Contains(place, "://") }

func sized(db *sql.DB, connections int) *sql.DB {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// Name is the database file's absolute path, or its URL with no password or options.
func (s *Store) Name() string { return s.name }

// Shared reports whether the database is PostgreSQL, on which nodes work side by side.
func (s *Store) Shared() bool { return s.shared }

// Folder is for files on their way into the database.
func (s *Store) Folder() string { return s.folder }

// Ping reports whether the database answers a query.
func (s *Store) Ping(ctx context.Context) error {
	var n int
	return s.read.QueryRowContext(ctx, `SELECT COUNT(*) FROM secrets`).Scan(&n)
}

// Close waits for running queries and closes the database.
func (s *Store) Close() error {
	if s.stopChores != nil {
		s.stopChores()
	}
	s.chores.Wait()
	return errors.Join(s.read.Close(), s.write.Close())
}

// Revocations counts the revocations made through this Store. Whatever was cached
// under an earlier count may have been revoked since.
func (s *Store) Revocations() uint64 { return s.revocations.Load() }
