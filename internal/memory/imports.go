package memory

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// ErrNoImport is the answer to an id that is no import's.
var ErrNoImport = errors.New("there is no such import")

// Import describes events that were added together.
type Import struct {
	ID       string
	Name     string
	Imported time.Time
	Counts   Counts
}

// Counts is how many addresses an import has of each kind.
type Counts struct {
	Bounced      int `json:"bounced"`
	Delivered    int `json:"delivered"`
	Unsubscribed int `json:"unsubscribed"`
	Complained   int `json:"complained"`
}

// String names the kinds that there are, as in "12 bounced, 1,480 delivered".
func (c Counts) String() string {
	var parts []string
	for i, n := range []int{c.Bounced, c.Delivered, c.Unsubscribed, c.Complained} {
		if n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+Kinds()[i].String())
		}
	}
	return strings.Join(parts, ", ")
}

// Batch gathers the events of one import.
type Batch struct {
	// Occasion, if set, tells this import from an earlier one of the same events.
	// Without it, an undated event counts from the first import that has it.
	Occasion string

	db     *store.Store
	keys   *keys
	events [buckets][]packedEvent
}

// NewBatch starts an import. Nothing is kept of it until [Batch.Commit].
func (m *Memory) NewBatch(ctx context.Context) (*Batch, error) {
	db, err := m.db.Open(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := keysOf(ctx, db)
	return &Batch{db: db, keys: keys}, err
}

// Add takes an event. Its date is a midnight in UTC after 1970, or zero if it is not known.
func (b *Batch) Add(parsed address.Address, kind Kind, date time.Time) {
	// An opt-out is a person's, however they are spelt. A bounce may be the fault of the quotes.
	if kind == Unsubscribed || kind == Complained {
		parsed = parsed.Unquoted()
	}
	key := b.keys.forHistory(parsed.Wire())
	packed := pack(key.hash, kind, date)
	if date.IsZero() && b.Occasion != "" {
		packed.setRecurring()
	}
	b.events[key.bucket] = append(b.events[key.bucket], packed)
}

// Commit stores all of the events, or none. An import is known by its events, so
// the same ones change nothing a second time, and give back the first import.
// No events make no import.
func (b *Batch) Commit(ctx context.Context, name string) (_ Import, changed bool, _ error) {
	now := time.Now()
	var byKind [Complained + 1]int
	fingerprint := sha256.New()
	fingerprint.Write([]byte(b.Occasion))
	var stored []store.Bucket
	var newest int64
	for number, events := range &b.events {
		events = latestOfEach(events)
		for i, e := range events {
			newest = max(newest, e.latest(now))
			if i == 0 || e.hash() != events[i-1].hash() || e.kind() != events[i-1].kind() {
				byKind[e.kind()]++
			}
		}
		if len(events) > 0 {
			stored = append(stored, store.Bucket{Number: number, Events: join(events)})
			fingerprint.Write(stored[len(stored)-1].Events)
		}
		b.events[number] = nil
	}
	if len(stored) == 0 {
		return Import{}, false, nil
	}

	counts := Counts{byKind[Bounced], byKind[Delivered], byKind[Unsubscribed], byKind[Complained]}
	encoded, _ := json.Marshal(counts)         // numbers always encode
	name = strings.ToValidUTF8(name, "\ufffd") // a file's name is any bytes, and PostgreSQL's text is not
	record := store.Import{ID: hex.EncodeToString(fingerprint.Sum(nil)[:8]), Name: name, Counts: string(encoded), Imported: now}
	if counts.Unsubscribed+counts.Complained == 0 {
		record.Expires = time.UnixMilli(newest).Add(verify.BounceLifetime) // until then a delivery may outweigh a bounce
	}
	changed, err := b.db.AddImport(ctx, record, stored)
	if err == nil && !changed {
		record, err = b.db.Import(ctx, record.ID)
	}
	if err != nil {
		return Import{}, false, err
	}
	described, err := describe(record)
	return described, changed, err
}

// latestOfEach keeps, for each address and kind, the latest dated event and an undated one.
func latestOfEach(events []packedEvent) []packedEvent {
	slices.SortFunc(events, func(a, b packedEvent) int { return compareEvents(b, a) })
	return slices.CompactFunc(events, func(a, b packedEvent) bool {
		return a.hash() == b.hash() && a.kind() == b.kind() && (a.day() == 0) == (b.day() == 0)
	})
}

func describe(record store.Import) (Import, error) {
	described := Import{ID: record.ID, Name: record.Name, Imported: record.Imported.UTC()}
	err := json.Unmarshal([]byte(record.Counts), &described.Counts)
	return described, err
}

// Imports returns the latest imports, newest first.
func (m *Memory) Imports(ctx context.Context, limit int) ([]Import, error) {
	db, err := m.db.Existing(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	records, err := db.Imports(ctx, limit)
	if err != nil {
		return nil, err
	}
	imports := make([]Import, len(records))
	for i, record := range records {
		if imports[i], err = describe(record); err != nil {
			return nil, err
		}
	}
	return imports, nil
}

// Undo erases one import's events. What other imports said of the same addresses stays.
func (m *Memory) Undo(ctx context.Context, id string) error {
	db, err := m.db.Existing(ctx)
	if err == nil {
		err = db.DeleteImport(ctx, id)
	}
	if errors.Is(err, store.ErrNoDatabase) || errors.Is(err, store.ErrNotFound) {
		return ErrNoImport
	}
	return err
}
