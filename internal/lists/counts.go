package lists

import (
	"context"

	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

// Counts divides a job's answered rows into three kinds. Its JSON is a stored format.
type Counts struct {
	Distinct   map[verify.Code]int `json:"distinct,omitempty"` // the rows that are neither of the next two
	Duplicates int                 `json:"duplicates,omitempty"`
	Blank      int                 `json:"blank,omitempty"`

	Suggestions int                 `json:"suggestions,omitempty"` // rows of any kind that have one
	Marked      map[verify.Code]int `json:"marked,omitempty"`      // distinct rows that the file marks as opted out or bounced
}

// RowKind picks the rows that one of the [Counts] is about. The zero value picks all.
type RowKind string

// The kinds of rows.
const (
	DistinctRows   RowKind = "distinct"
	DuplicateRows  RowKind = Duplicate
	BlankRows      RowKind = Blank
	SuggestionRows RowKind = WithSuggestion
)

// kindOf is the kind of one of the rows that share an answer.
func kindOf(answer *verify.Result, first bool) RowKind {
	switch {
	case sheet.IsBlank(answer):
		return BlankRows
	case first, answer.Code == verify.Unreadable:
		return DistinctRows
	}
	return DuplicateRows
}

func (k RowKind) picks(answer *verify.Result, first bool) bool {
	return k == "" || k == kindOf(answer, first) || (k == SuggestionRows && answer.Suggestion != "")
}

func (c *Counts) add(e *entry, answer *verify.Result) {
	if c.Distinct == nil {
		c.Distinct = map[verify.Code]int{}
	}
	if e.Marked {
		if c.Marked == nil {
			c.Marked = map[verify.Code]int{}
		}
		c.Marked[answer.Code]++
	}
	rows := len(e.Rows)
	for row := range rows {
		switch kindOf(answer, row == 0) {
		case BlankRows:
			c.Blank++
		case DuplicateRows:
			c.Duplicates++
		default:
			c.Distinct[answer.Code]++
		}
	}
	if answer.Suggestion != "" {
		c.Suggestions += rows
	}
}

// SendReady is the tally of the list that is ready to send.
func (c *Counts) SendReady() *Tally {
	tally := &Tally{}
	tally.leaveOut(Duplicate, c.Duplicates)
	tally.leaveOut(Blank, c.Blank)
	for code, rows := range c.Distinct {
		if (Selection{sendReady: true}).keeps(new(code.Result())) {
			tally.keep(code, rows-c.Marked[code])
			tally.leaveOut(Marked, c.Marked[code])
		} else {
			tally.leaveOut(string(code), rows)
		}
	}
	return tally
}

// Count gives Counts to a job of the first release, which stored none.
func (j *Jobs) Count(ctx context.Context, list *List) (err error) {
	if list.Counts == nil {
		list.Counts, err = j.count(ctx, list, Selection{})
	}
	return err
}

func (j *Jobs) count(ctx context.Context, list *List, selection Selection) (*Counts, error) {
	chunks, err := j.store.Chunks(ctx, list.ID)
	if err != nil {
		return nil, err
	}
	counts := &Counts{}
	for _, stored := range chunks {
		c, err := j.loadChunk(ctx, list.ID, stored.Number)
		if err != nil {
			return nil, err
		}
		for _, e := range c.Entries {
			if e.Answer == 0 {
				continue
			}
			answer, err := j.review(ctx, list, selection, c.answerTo(&e).result())
			if err != nil {
				return nil, err
			}
			counts.add(&e, &answer)
		}
	}
	return counts, nil
}
