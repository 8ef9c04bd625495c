package lists

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/memory"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
)

// backend answers with the code that an address's tag names, as in ann+no_mailbox@,
// and confirms any other mailbox.
type backend struct {
	profile verify.Profile
	source  string
	// fault may wait, fail the call, or change the result. It is told which try this is, from 1.
	fault    func(ctx context.Context, req verify.Request, try int, result *verify.Result) error
	forecast func(addresses map[string]int) verify.Forecast

	mu    sync.Mutex
	asked map[string]int
}

func (b *backend) Profile() verify.Profile { return b.profile }

func (b *backend) Forecast(_ context.Context, addresses map[string]int) verify.Forecast {
	if b.forecast == nil {
		return verify.Forecast{}
	}
	return b.forecast(addresses)
}

func (b *backend) Check(ctx context.Context, req verify.Request) (verify.Result, error) {
	b.mu.Lock()
	if b.asked == nil {
		b.asked = map[string]int{}
	}
	b.asked[req.Address.String()]++
	try := b.asked[req.Address.String()]
	b.mu.Unlock()
	_, tag, _ := strings.Cut(req.Address.Local, "+")
	result := cmp.Or(verify.Code(tag), verify.MailboxExists).Result()
	if b.fault != nil {
		if err := b.fault(ctx, req, try, &result); err != nil {
			return verify.Result{}, err
		}
	}
	result.Source, result.Provider = cmp.Or(b.source, verify.SourceLive), req.Address.ASCIIDomain
	return result, nil
}

// obstructed meets an obstacle for so many tries of each address.
func obstructed(tries int, obstacle verify.Obstacle, retryAfterS int) *backend {
	return &backend{fault: func(_ context.Context, _ verify.Request, try int, result *verify.Result) error {
		if try <= tries {
			*result = verify.TryLater.Result()
			result.Obstacle, result.RetryAfterS = obstacle, retryAfterS
		}
		return nil
	}}
}

func failsOn(text string, err error) *backend {
	return &backend{fault: func(_ context.Context, req verify.Request, _ int, _ *verify.Result) error {
		if strings.Contains(req.Address.String(), text) {
			return err
		}
		return nil
	}}
}

func paid(name string, b *backend) *backend {
	b.profile, b.source = verify.Profile{Name: name, Depth: verify.DepthMailbox, Paid: true, Concurrency: 25}, name
	return b
}

func (b *backend) calls() (calls, addresses int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, n := range b.asked {
		calls += n
	}
	return calls, len(b.asked)
}

// hangsOn never answers about the addresses that hold the text.
func hangsOn(text string) *backend {
	return &backend{fault: func(ctx context.Context, req verify.Request, _ int, _ *verify.Result) error {
		if strings.Contains(req.Address.String(), text) {
			<-ctx.Done()
		}
		return ctx.Err()
	}}
}

// always is more tries than any list makes.
const always = 1000

// newEngine is one process on a database. Its waits are short.
func newEngine(t *testing.T, place string, backends ...*backend) (e *Engine, stop func()) {
	db := store.NewLazy(func() (string, error) { return place, nil })
	remembered := memory.New(db, slog.New(slog.DiscardHandler))
	config := verify.Config{Memory: remembered}
	for _, b := range backends {
		config.Backends = append(config.Backends, b)
	}
	stop = sync.OnceFunc(func() { remembered.Close(); _ = db.Close() })
	t.Cleanup(stop)
	return &Engine{
		Verifier: verify.New(config), Database: db, Setup: Setup{[]string{"live"}, verify.DepthMailbox},
		GreylistWait: 10 * time.Millisecond, OutageWait: 150 * time.Millisecond, PaidLimit: 1000, PaidDailyLimit: 1000,
	}, stop
}

// node is one server on a database.
type node struct {
	*Jobs
	t      *testing.T
	caller string
	stop   func()
}

func newNode(t *testing.T, config Config) node {
	t.Helper()
	j, err := NewJobs(t.Context(), config)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { j.Run(ctx) })
	stop := func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return node{j, t, store.OwnerID, stop}
}

func plainNode(t *testing.T, place string, b *backend) node {
	t.Helper()
	engine, _ := newEngine(t, place, b)
	return newNode(t, Config{Engine: engine})
}

func (n node) as(caller string) node {
	n.caller = caller
	return n
}

// working counts the lanes of a list that are at work.
func (n node) working(caller, id string) int {
	n.shares.mu.Lock()
	defer n.shares.mu.Unlock()
	return n.shares.working[caller][id]
}

func (n node) try(file string) (List, error) {
	upload, err := n.Receive(strings.NewReader(file))
	if err != nil {
		return List{}, err
	}
	defer upload.Close()
	return n.Start(n.t.Context(), n.caller, upload, Spec{Depth: verify.DepthMailbox})
}

func (n node) start(file string) (id string) {
	n.t.Helper()
	list, err := n.try(file)
	must(n.t, err)
	return list.ID
}

func (n node) get(id string) List {
	n.t.Helper()
	list, err := n.Get(n.t.Context(), id)
	must(n.t, err)
	return list
}

func (n node) until(id string, holds func(List) bool) List {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		list := n.get(id)
		if holds(list) {
			return list
		}
		if time.Now().After(deadline) {
			n.t.Fatalf("the list stays at %+v", list)
		}
	}
}

func (n node) reaches(id string, state State) List {
	n.t.Helper()
	return n.until(id, func(l List) bool { return l.State == state })
}

func (n node) download(id string) string {
	n.t.Helper()
	download, err := n.Open(n.t.Context(), n.get(id), "", Selection{})
	must(n.t, err)
	var file strings.Builder
	_, err = download.Stream(&file)
	must(n.t, err)
	return file.String()
}

// addresses is a file of distinct addresses at seven domains.
func addresses(name string, count int) string {
	var file strings.Builder
	for i := range count {
		fmt.Fprintf(&file, "%s%d@firm%d.com\n", name, i, i%7)
	}
	return file.String()
}

// holds reports whether any file in the folder has the text.
func holds(t *testing.T, folder, text string) bool {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext == ".lock" || ext == ".db-shm" { // Windows forbids reading them
			continue
		}
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		must(t, err)
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
