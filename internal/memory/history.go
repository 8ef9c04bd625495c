package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// bucket is the latest event of each kind at some addresses, over all imports, in order of hash.
type bucket []latestEvent

// latestEvent takes 16 bytes, which the garbage collector need not scan.
type latestEvent struct {
	hash    uint64
	seconds uint32 // of Unix time
	millis  uint16
	kind    Kind
	undated bool
}

func (e latestEvent) time() time.Time {
	return time.UnixMilli(int64(e.seconds)*1000 + int64(e.millis)).UTC()
}

// History implements [verify.Memory].
func (m *Memory) History(ctx context.Context, parsed address.Address) (verify.History, error) {
	history, err := m.historyAsWritten(ctx, parsed)
	if err != nil || !parsed.Quoted() {
		return history, err
	}
	plain, err := m.historyAsWritten(ctx, parsed.Unquoted()) // see [Batch.Add]
	history.Unsubscribed, history.Complained = plain.Unsubscribed, plain.Complained
	return history, err
}

func (m *Memory) historyAsWritten(ctx context.Context, parsed address.Address) (verify.History, error) {
	current, err := m.currentView(ctx)
	if err != nil || !current.HasHistory {
		return verify.History{}, err
	}
	key := current.keys.forHistory(parsed.Wire())
	if loaded := current.history[key.bucket].Load(); loaded != nil {
		return loaded.historyOf(key.hash), nil
	}
	wanted := &lookup{bucket: new(key.bucket)}
	if err := m.lookUp(ctx, wanted); err != nil || !wanted.view.HasHistory {
		return verify.History{}, err
	}
	return wanted.view.history[key.bucket].Load().historyOf(key.hash), nil
}

func (b bucket) historyOf(hash uint64) (history verify.History) {
	first, _ := slices.BinarySearchFunc(b, hash, func(e latestEvent, hash uint64) int { return cmp.Compare(e.hash, hash) })
	for _, e := range b[first:] {
		switch {
		case e.hash != hash:
			return history
		case e.kind == Bounced:
			history.Bounced = e.time()
		case e.kind == Delivered && e.undated:
			history.DeliveredUndated = e.time()
		case e.kind == Delivered:
			history.Delivered = e.time()
		case e.kind == Unsubscribed:
			history.Unsubscribed = e.time()
		case e.kind == Complained:
			history.Complained = e.time()
		}
	}
	return history
}

func (v *view) loadBuckets(ctx context.Context, db *store.Store, batch []*lookup) error {
	for _, wanted := range batch {
		if wanted.bucket == nil || v.history[*wanted.bucket].Load() != nil {
			continue
		}
		stored, err := db.Buckets(ctx, *wanted.bucket)
		if err != nil {
			return err
		}
		v.history[*wanted.bucket].Store(new(merge(stored)))
	}
	return nil
}

func merge(stored []store.Bucket) bucket {
	slices.SortFunc(stored, func(a, b store.Bucket) int { return a.Imported.Compare(b.Imported) })
	var merged bucket
	listed := map[packedEvent]bool{}
	for _, part := range stored {
		for _, e := range unpack(part.Events) {
			if listed[e] {
				continue
			}
			if e.mayBeOldNews() {
				listed[e] = true
			}
			at := e.latest(part.Imported)
			undatedDelivery := e.kind() == Delivered && e.day() == 0
			merged = append(merged, latestEvent{e.hash(), uint32(at / 1000), uint16(at % 1000), e.kind(), undatedDelivery})
		}
	}
	slices.SortFunc(merged, func(a, b latestEvent) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return b.time().Compare(a.time())
	})
	var latest bucket
	first := 0 // of this address's events in latest
	for _, e := range merged {
		if first < len(latest) && latest[first].hash != e.hash {
			first = len(latest)
		}
		superseded := slices.ContainsFunc(latest[first:], func(later latestEvent) bool { return later.kind == e.kind && later.undated == e.undated })
		if !superseded {
			latest = append(latest, e)
		}
	}
	return slices.Clone(latest) // without room to spare
}

// Forget erases all that is known of an address, and reports whether anything was.
func (m *Memory) Forget(ctx context.Context, parsed address.Address) (known bool, _ error) {
	known, err := m.forgetAsWritten(ctx, parsed)
	if err != nil || parsed.Unquoted() == parsed {
		return known, err
	}
	plainKnown, err := m.forgetAsWritten(ctx, parsed.Unquoted())
	return known || plainKnown, err
}

func (m *Memory) forgetAsWritten(ctx context.Context, parsed address.Address) (known bool, _ error) {
	m.writer.flush(ctx)
	db, err := m.db.Existing(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	keys, err := keysOf(ctx, db)
	if err != nil {
		return false, err
	}
	var answers []int64
	for _, depth := range verify.Depths() {
		answers = append(answers, keys.forAnswer(question{parsed.Wire(), depth}).hash)
	}
	key := keys.forHistory(parsed.Wire())
	return db.Forget(ctx, answers, key.bucket, func(events []byte) []byte {
		return join(slices.DeleteFunc(unpack(events), func(e packedEvent) bool { return e.hash() == key.hash }))
	})
}
