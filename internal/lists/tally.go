package lists

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/verify"
)

// The causes for leaving a row out, besides its code.
const (
	Duplicate = "duplicate"
	Blank     = "blank"
	Marked    = "marked_in_file" // as opted out or bounced
)

// Tally is what a [Selection] keeps of a list, and what it leaves out.
type Tally struct {
	Kept      int            `json:"kept"`
	Confirmed int            `json:"confirmed" doc:"Of the rows kept, those whose mailbox is confirmed. The others may still bounce"`
	LeftOut   map[string]int `json:"left_out,omitempty" doc:"Rows by cause: a code, duplicate, blank or marked_in_file"`
}

func (t *Tally) keep(code verify.Code, rows int) {
	t.Kept += rows
	if slices.Contains(confirmedCodes, string(code)) {
		t.Confirmed += rows
	}
}

func (t *Tally) leaveOut(cause string, rows int) {
	if rows == 0 {
		return
	}
	if t.LeftOut == nil {
		t.LeftOut = map[string]int{}
	}
	t.LeftOut[cause] += rows
}

// notes words the tally. A filter that met no row has nothing to say.
func (t *Tally) notes() []string {
	total, unknown := t.Kept, 0
	var causes []string
	for _, cause := range verify.Commonest(t.LeftOut) {
		rows, code := t.LeftOut[cause], verify.Code(cause)
		total += rows
		causes = append(causes, fmt.Sprintf("%s %d", cause, rows))
		if code.Result().Verdict == verify.Unknown && code != verify.Unreadable {
			unknown += rows
		}
	}
	if total == 0 {
		return nil
	}
	notes := []string{fmt.Sprintf("the output has %d of the %d rows: %d confirmed", t.Kept, total, t.Confirmed)}
	if t.Confirmed < t.Kept {
		notes[0] += fmt.Sprintf(", and %d not confirmed, which may bounce", t.Kept-t.Confirmed)
	}
	if len(causes) > 0 {
		notes = append(notes, "left out: "+strings.Join(causes, ", "))
	}
	if unknown > 0 {
		notes[1] += fmt.Sprintf("; that includes %d unknown, which may well work", unknown)
	}
	return notes
}
