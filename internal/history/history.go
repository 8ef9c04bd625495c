// Package history imports what became of the owner's mail: bounces, deliveries and opt-outs.
//
// [AddFile] finds the columns of a sender's export (columns.go), takes each row's
// events from its labels (outcome.go) and dates (dates.go), and lets a bounce count
// only if it was about the recipient (bounce.go). Package memory keeps the events,
// and package verify weighs them. docs/history.md has the rules as users see them.
package history

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/mailknock/mailknock/internal/memory"
	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// Options settle what a file leaves open. The zero value suits a sender's export.
type Options struct {
	sheet.Options
	As    memory.Kind // of the whole file
	Date  time.Time   // of every event, whatever the file says; see [ParseDay]
	Order DateOrder   // of dates such as 03/04/2026
}

// InputError is a fault of the file or the options, in a sentence for the user.
type InputError struct{ Cause error }

func (e *InputError) Error() string { return e.Cause.Error() }

func (e *InputError) Unwrap() error { return e.Cause }

// ErrWhichKind asks for [Options.As].
var ErrWhichKind = errors.New("the file does not say whether its addresses bounced, were delivered to, unsubscribed or complained")

// ErrWhichDate asks for [Options.Date].
var ErrWhichDate = errors.New("several columns hold dates")

// AddFile imports all of a file's events, or none.
func AddFile(ctx context.Context, into *memory.Memory, name string, file *io.SectionReader, options Options) (Report, error) {
	export, err := openExport(file, options)
	if err != nil {
		return Report{}, &InputError{err}
	}
	batch, err := into.NewBatch(ctx)
	if err != nil {
		return Report{}, err
	}
	i := importer{batch: batch}
	var events []event
	for row, err := range export.table.Rows() {
		if err == nil {
			events, err = export.appendEvents(events[:0], row)
		}
		if err != nil {
			return Report{}, &InputError{err}
		}
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
		i.addRow(row, events)
	}
	if options.As == 0 && i.report.leavesKindInDoubt() {
		return Report{}, &InputError{ErrWhichKind}
	}
	i.report.DateColumns = export.dateColumnsUsed()
	return i.commit(ctx, name)
}

// AddAddresses imports one kind of event for some addresses. A zero date is not known.
func AddAddresses(ctx context.Context, into *memory.Memory, name string, addresses []string, kind memory.Kind, date time.Time) (Report, error) {
	batch, err := into.NewBatch(ctx)
	if err != nil {
		return Report{}, err
	}
	if date.IsZero() {
		// A program reports events as they happen, so only the same day's are repeats.
		batch.Occasion = time.Now().UTC().Format(time.DateOnly)
	}
	i := importer{batch: batch}
	for n, text := range addresses {
		i.addRow(sheet.Cells{Line: n + 1, Address: text}, []event{{kind: kind, date: date}})
	}
	return i.commit(ctx, name)
}

// event is one that a row tells of. It counts unless it has a cause to be skipped.
type event struct {
	kind memory.Kind
	date time.Time // zero if not known
	skip Cause
}

type importer struct {
	batch  *memory.Batch
	report Report
}

// addRow counts a row as skipped only if none of its events is taken.
func (i *importer) addRow(row sheet.Cells, events []event) {
	i.report.Rows++
	parsed, err := address.Parse(address.Normalize(row.Address))
	if err != nil || row.Unreadable {
		i.report.skip(NoAddress, row.Line)
		return
	}
	cause, taken, undated := NoEvent, false, false
	for _, e := range events {
		switch {
		case e.skip != "":
			cause = e.skip
		case !isOptOut(e.kind) && !e.date.IsZero() && time.Since(e.date) > verify.BounceLifetime+day:
			cause = TooOld
		default:
			i.batch.Add(parsed, e.kind, e.date)
			taken = true
			undated = undated || (e.date.IsZero() && !isOptOut(e.kind))
		}
	}
	if !taken {
		i.report.skip(cause, row.Line)
	}
	if undated && i.batch.Occasion == "" {
		i.report.Undated++
	}
}

func (i *importer) commit(ctx context.Context, name string) (Report, error) {
	added, changed, err := i.batch.Commit(ctx, name)
	i.report.ID, i.report.Imported, i.report.Taken, i.report.Changed = added.ID, added.Imported, added.Counts, changed
	return i.report, err
}

func isOptOut(kind memory.Kind) bool { return kind == memory.Unsubscribed || kind == memory.Complained }
