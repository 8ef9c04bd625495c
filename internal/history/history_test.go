package history

import (
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/memory"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/internal/store/storetest"
	"github.com/mailknock/mailknock/verify"
)

func newMemory(t *testing.T) *memory.Memory {
	t.Parallel()
	place := storetest.Place(t)
	db := store.NewLazy(func() (string, error) { return place, nil })
	m := memory.New(db, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { m.Close(); _ = db.Close() })
	return m
}

func TestAnImportSaysWhatItTookAndSkipped(t *testing.T) {
	m := newMemory(t)
	file := strings.ReplaceAll(`email,event,date
Ann <ANN@harbor.com>,hard bounce,TODAY
ann@harbor.com,hard bounce,TODAY
ben@harbor.com,soft bounce,TODAY
not an address,open,TODAY
cat@harbor.com,open,2001-02-03
cat@harbor.com,unsubscribe,2001-02-03
dan@harbor.com,forwarded,TODAY
eve@harbor.com,soft bounce,TODAY
`, "TODAY", time.Now().UTC().Format(time.DateOnly))
	got, err := AddFile(t.Context(), m, "events.csv", fileOf(file), Options{})
	want := Report{
		ID: got.ID, Imported: got.Imported, Changed: true, Rows: 8, Taken: memory.Counts{Bounced: 1, Unsubscribed: 1}, DateColumns: []string{`"date"`},
		Skipped: []Skip{{SoftBounce, 2, 4}, {NoAddress, 1, 5}, {TooOld, 1, 6}, {UnknownEvent, 1, 8}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if again, err := AddFile(t.Context(), m, "copy.csv", fileOf(file), Options{}); err != nil || again.Changed || again.ID != got.ID {
		t.Errorf("repeated: %+v, %v", again, err)
	}
	ann, _ := ParseAddress("Ann@Harbor.com")
	if facts, err := Known(t.Context(), m, ann); err != nil || len(facts) != 1 || facts[0].Kind != memory.Bounced {
		t.Errorf("known: %+v, %v", facts, err)
	}
}

func TestAFileThatIsRefusedLeavesNothing(t *testing.T) {
	m := newMemory(t)
	for file, inDoubt := range map[string]bool{
		"ann@harbor.com\nben@harbor.com\n":                                              true,
		"email,status\nann@harbor.com,open\nben@harbor.com,won\ncat@harbor.com,lost\n":  true,
		"email,status\nann@harbor.com,enabled\n":                                        true,
		"email,event,date\nann@harbor.com,complaint,\nben@harbor.com,open,03/04/2026\n": false,
	} {
		_, err := AddFile(t.Context(), m, "events.csv", fileOf(file), Options{})
		if _, refused := errors.AsType[*InputError](err); !refused || errors.Is(err, ErrWhichKind) != inDoubt {
			t.Errorf("%q: %v", file, err)
		}
	}
	if imports, err := m.Imports(t.Context(), 10); len(imports) > 0 || err != nil {
		t.Errorf("imported %+v, %v", imports, err)
	}
}

func TestAGrownUndatedFileDoesNotRenewItsOldEvents(t *testing.T) {
	m := newMemory(t)
	ann, _ := ParseAddress("ann@harbor.com")
	// add returns Ann's history after an import. Times are kept to the millisecond.
	add := func(file string) (Report, verify.History) {
		time.Sleep(2 * time.Millisecond)
		report, err := AddFile(t.Context(), m, "events.csv", fileOf("email,event\n"+file), Options{})
		past, failure := m.History(t.Context(), ann)
		if err != nil || failure != nil {
			t.Fatal(err, failure)
		}
		return report, past
	}
	const old = "ann@harbor.com,bounce\nann@harbor.com,open\n"
	first, before := add(old)
	grown, after := add(old + "ben@harbor.com,bounce\ncat@harbor.com,unsubscribe\n")
	if after != before || before.Bounced.IsZero() {
		t.Errorf("%+v became %+v", before, after)
	}
	if grown.Undated != 3 {
		t.Errorf("%d rows are said to be undated, want 3", grown.Undated)
	}

	if err := m.Undo(t.Context(), first.ID); err != nil {
		t.Fatal(err)
	}
	if _, past := add("dan@harbor.com,open\n"); !past.Bounced.Equal(grown.Imported.Truncate(time.Millisecond)) {
		t.Errorf("without the first import: %+v, want a bounce at %v", past, grown.Imported)
	}

	// A program reports each event as it happens.
	if _, err := AddAddresses(t.Context(), m, "mailer", []string{"ann@harbor.com"}, memory.Delivered, time.Time{}); err != nil {
		t.Fatal(err)
	}
	if _, past := add("eve@harbor.com,open\n"); !past.DeliveredUndated.After(grown.Imported) {
		t.Errorf("after a program's report: %+v", past)
	}
}
