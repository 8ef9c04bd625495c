// Package servicetest holds what the tests of the interfaces share.
package servicetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/service"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
)

// Backend makes a function a backend.
type Backend func(context.Context, verify.Request) (verify.Result, error)

// Check calls b.
func (b Backend) Check(ctx context.Context, req verify.Request) (verify.Result, error) {
	return b(ctx, req)
}

// Secret is in the text of each failure of [ByLocalPart]. No caller may see it.
const Secret = "the database password is hunter2"

// ByLocalPart answers with the code that the local part names, and confirms any
// other mailbox, but fail@ fails, panic@ panics, and hang@ never answers.
func ByLocalPart(ctx context.Context, req verify.Request) (verify.Result, error) {
	result := verify.Code(req.Address.Local).Result()
	switch {
	case req.Address.Local == "fail":
		return verify.Result{}, errors.New(Secret)
	case req.Address.Local == "panic":
		panic(Secret)
	case req.Address.Local == "hang":
		<-ctx.Done()
		result = verify.Timeout.Result()
	case result.Code == "":
		result = verify.MailboxExists.Result()
	}
	result.Source = verify.SourceLive
	return result, nil
}

// New returns a service over one backend, and what it logs.
func New(backend verify.Backend, config service.Config) (*service.Service, *Log) {
	log := &Log{}
	config.Log = log.Logger()
	config.Verifier = verify.New(verify.Config{Backends: []verify.Backend{backend}})
	return service.New(config), log
}

// WithJobs returns a service over one backend, with list jobs that run until the test ends.
func WithJobs(t testing.TB, backend verify.Backend, config service.Config) *service.Service {
	t.Helper()
	config.Verifier = verify.New(verify.Config{Backends: []verify.Backend{backend}})
	jobs, err := lists.NewJobs(t.Context(), lists.Config{Engine: Engine(t, config.Verifier)})
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { jobs.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return service.New(config).WithJobs(jobs)
}

// Engine returns a list engine that soon gives up on an outage, and a database of its own if it needs one.
func Engine(t testing.TB, verifier *verify.Verifier) *lists.Engine {
	folder := t.TempDir()
	db := store.NewLazy(func() (string, error) { return folder, nil })
	t.Cleanup(func() { _ = db.Close() })
	return &lists.Engine{Verifier: verifier, Database: db, OutageWait: 100 * time.Millisecond}
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// Log collects log lines of every level. It is safe for concurrent use.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

// Logger returns a logger that writes to l.
func (l *Log) Logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

var update = flag.Bool("update", false, "rewrite the snapshots")

// Snapshot fails unless the JSON is what the file holds. With -update it writes the file.
func Snapshot(t *testing.T, path string, document []byte) {
	t.Helper()
	var got bytes.Buffer
	if err := json.Indent(&got, bytes.TrimSpace(document), "", "  "); err != nil {
		t.Fatal(err)
	}
	got.WriteByte('\n')
	if *update {
		if err := os.WriteFile(path, got.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil || strings.ReplaceAll(string(want), "\r\n", "\n") != got.String() {
		t.Errorf("%s is a public contract, and has changed (%v): if that is meant, run this test with -update and read the diff", path, err)
	}
}
