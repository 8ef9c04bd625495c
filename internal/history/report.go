package history

import (
	"slices"
	"time"

	"github.com/mailknock/mailknock/internal/memory"
)

// Report says what an import took and what it skipped.
type Report struct {
	ID          string        `json:"id,omitempty" doc:"Names the import, to undo it; absent if nothing was taken"`
	Changed     bool          `json:"changed" doc:"False if the same events had been imported before"`
	Rows        int           `json:"rows" doc:"How many were read"`
	Taken       memory.Counts `json:"taken" doc:"Distinct addresses, by kind"`
	Skipped     []Skip        `json:"skipped,omitempty"`
	Imported    time.Time     `json:"imported_at,omitzero" doc:"When these events were first imported"`
	DateColumns []string      `json:"date_columns,omitempty" hidden:"true"` // that the dates came from
	Undated     int           `json:"undated,omitempty" hidden:"true"`      // a file's rows whose bounce or delivery has no date
}

// Skip is the rows that were left out for one cause.
type Skip struct {
	Cause    Cause `json:"cause"`
	Rows     int   `json:"rows"`
	FirstRow int   `json:"first_row" doc:"Counted from 1"`
}

// Cause is why a row was skipped.
type Cause string

// The causes.
const (
	NoAddress    Cause = "no_address"
	NoEvent      Cause = "no_event"
	UnknownEvent Cause = "unknown_event"
	OtherKind    Cause = "other_kind"
	SoftBounce   Cause = "soft_bounce"
	MailboxFull  Cause = "mailbox_full"
	Blocked      Cause = "blocked"
	Unclear      Cause = "unclear"
	BadDate      Cause = "bad_date"
	TooOld       Cause = "too_old"
)

// Explanation is the cause in words.
func (c Cause) Explanation() string {
	return map[Cause]string{
		NoAddress:    "no single, well-formed address",
		NoEvent:      "no bounce, delivery or opt-out",
		UnknownEvent: "an event that mailknock does not know",
		OtherKind:    "the file names another kind of event",
		SoftBounce:   "a soft bounce, which may pass",
		MailboxFull:  "a full mailbox",
		Blocked:      "a block, which is about the sender or the message",
		Unclear:      "a failure that does not show the mailbox to be gone",
		BadDate:      "a date that cannot be read, or is in the future",
		TooOld:       "over a year old",
	}[c]
}

func (r *Report) skip(cause Cause, line int) {
	at := r.indexOf(cause)
	if at < 0 {
		at, r.Skipped = len(r.Skipped), append(r.Skipped, Skip{Cause: cause, FirstRow: line})
	}
	r.Skipped[at].Rows++
}

// leavesKindInDoubt reports whether no row names an event, or most name one that we do not know.
func (r *Report) leavesKindInDoubt() bool {
	withAddress := r.Rows - r.rowsSkipped(NoAddress)
	unknown := r.rowsSkipped(UnknownEvent)
	return unknown*2 > withAddress || (withAddress > 0 && unknown+r.rowsSkipped(NoEvent) == withAddress)
}

func (r *Report) rowsSkipped(cause Cause) int {
	if at := r.indexOf(cause); at >= 0 {
		return r.Skipped[at].Rows
	}
	return 0
}

func (r *Report) indexOf(cause Cause) int {
	return slices.IndexFunc(r.Skipped, func(s Skip) bool { return s.Cause == cause })
}
