package memory

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mailknock/mailknock/internal/store"
)

const (
	lookupsAtOnce = 512
	// listGathering lets a list's rows, which come one by one, share a query.
	listGathering = 3 * time.Millisecond
)

var errClosed = errors.New("mailknock is stopping")

// view is one version of the memory, as this process has read it.
type view struct {
	store.MemoryState
	keys    *keys // nil while nothing is stored
	history *[buckets]atomic.Pointer[bucket]
	expires time.Time
}

// lookup is a request to the reader. The zero value asks only for a current view.
type lookup struct {
	question question // whose answer is wanted, if any
	bucket   *int     // of the history, to be loaded into the view
	bulk     bool     // the question is a list's

	view   *view
	answer *answer
	done   chan error
}

// State says whether there is any history, and has a version that each change to it raises.
func (m *Memory) State(ctx context.Context) (store.MemoryState, error) {
	current, err := m.currentView(ctx)
	if err != nil {
		return store.MemoryState{}, err
	}
	return store.MemoryState{Version: current.Version, HasHistory: current.HasHistory}, nil
}

func (m *Memory) currentView(ctx context.Context) (*view, error) {
	if current := m.view.Load(); time.Until(current.expires) > 0 {
		return current, nil
	}
	wanted := new(lookup)
	if err := m.lookUp(ctx, wanted); err != nil {
		return nil, err
	}
	return wanted.view, nil
}

// lookUp waits for the reader to fill in a lookup. After an error it may still do so.
func (m *Memory) lookUp(ctx context.Context, wanted *lookup) error {
	wanted.done = make(chan error, 1)
	queue := m.lookups
	for {
		select {
		case queue <- wanted:
			queue = nil
		case err := <-wanted.done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-m.closing:
			return errClosed
		}
	}
}

// serveLookups answers all that are waiting together.
func (m *Memory) serveLookups() {
	var batch []*lookup
	for {
		select {
		case first := <-m.lookups:
			batch = append(batch[:0], first)
		case <-m.closing:
			return
		}
		for range len(m.lookups) {
			batch = append(batch, <-m.lookups)
		}
		err := m.read(batch)
		for _, wanted := range batch {
			wanted.done <- err
		}
		ofAList := len(batch) > 1 && slices.ContainsFunc(batch, func(wanted *lookup) bool { return wanted.bulk })
		if ofAList && len(m.lookups) < lookupsAtOnce/8 {
			time.Sleep(listGathering)
		}
		clear(batch)
	}
}

func (m *Memory) read(batch []*lookup) error {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	current, err := m.renewView(ctx)
	if err != nil {
		return err
	}
	for _, wanted := range batch {
		wanted.view = current
	}
	if current.keys == nil {
		return nil
	}
	db, err := m.db.Open(ctx)
	if err != nil {
		return err
	}
	if err := current.loadBuckets(ctx, db, batch); err != nil {
		return err
	}
	return current.findAnswers(ctx, db, batch)
}

// renewView asks the database for its version, unless the lease on the last one
// still runs. A view with no key has no lease to keep, as any process may store the first answer.
func (m *Memory) renewView(ctx context.Context) (*view, error) {
	next := *m.view.Load()
	if next.keys != nil && time.Until(next.expires) > 0 {
		return &next, nil
	}
	next.expires = time.Now().Add(store.MemoryLease)
	var state store.MemoryState
	db, err := m.db.Existing(ctx)
	if err == nil {
		state, err = db.MemoryState(ctx)
	}
	if err != nil && !errors.Is(err, store.ErrNoDatabase) {
		return nil, err
	}
	if state != next.MemoryState {
		next = view{MemoryState: state, history: new([buckets]atomic.Pointer[bucket]), expires: next.expires}
		if state.Key != "" {
			next.keys = newKeys(state.Key)
		}
	}
	m.view.Store(&next)
	return &next, nil
}

func (v *view) findAnswers(ctx context.Context, db *store.Store, batch []*lookup) error {
	keys := make([]answerKey, len(batch))
	var hashes []int64
	for i, wanted := range batch {
		if wanted.question.wire != "" {
			keys[i] = v.keys.forAnswer(wanted.question)
			hashes = append(hashes, keys[i].hash)
		}
	}
	if len(hashes) == 0 {
		return nil
	}
	found, err := db.Answers(ctx, hashes)
	byHash := make(map[int64]store.Answer, len(found))
	for _, stored := range found {
		byHash[stored.Hash] = stored
	}
	for i, wanted := range batch {
		if stored, isStored := byHash[keys[i].hash]; isStored {
			wanted.answer = unseal(stored, keys[i], v.Version)
		}
	}
	return err
}
