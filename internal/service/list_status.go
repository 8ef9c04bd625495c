package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

// List is a list job as it stands now.
type List struct {
	ID           string         `json:"id"`
	Name         string         `json:"name" doc:"The file's name, or the label that it was given"`
	State        lists.State    `json:"state" enum:"queued,running,done,failed" doc:"A failed list keeps its answers, and goes on by itself once the cause is fixed"`
	Total        int            `json:"total" doc:"Its rows"`
	Done         int            `json:"done" doc:"The rows that have their answer"`
	Greylisted   int            `json:"greylisted,omitempty" doc:"Addresses that wait to be asked again"`
	SecondsLeft  int            `json:"seconds_left,omitempty" doc:"An estimate from its providers' pace and its own, if there is one"`
	Summary      verify.Summary `json:"summary" doc:"Of the rows that have their answer"`
	SendReady    *lists.Tally   `json:"send_ready,omitempty" doc:"Once it is done: what the download that is ready to send keeps and leaves out"`
	Suggestions  int            `json:"suggestions,omitempty" doc:"Rows that have a suggested spelling"`
	Message      string         `json:"message,omitempty" doc:"Why it waits, why rows have no answer, or which providers refused our probes"`
	Notice       string         `json:"notice,omitempty" doc:"What limits these answers, such as mailboxes not being checked"`
	Depth        verify.Depth   `json:"depth" doc:"The depth that was asked for. The summary says how many mailboxes were confirmed"`
	Format       sheet.Format   `json:"format" enum:"csv,tsv,xlsx,jsonl" doc:"The format that gives the file back in its own shape"`
	Column       string         `json:"column,omitempty" doc:"The file's column that is checked"`
	OtherColumns []string       `json:"other_columns,omitempty" doc:"Columns that hold addresses too, and are not checked"`
	Created      time.Time      `json:"created_at"`
	Updated      time.Time      `json:"updated_at" doc:"When it last got an answer"`

	Reading   sheet.Reading `json:"-"`
	Counts    lists.Counts  `json:"-"`
	StartedBy string        `json:"-"` // the caller's name, which the caller chose
	Undone    bool          `json:"-"` // rows have lost their answer with an import
	Active    bool          `json:"-"` // it is on its way to an end, and cannot be downloaded yet
}

func (s *Service) describe(ctx context.Context, l lists.List) List {
	estimate := s.jobs.Estimate(ctx, &l)
	list := List{
		ID: l.ID, Name: l.Name, State: l.State, Total: l.Total, Done: l.Summary.Total,
		Greylisted: l.Greylisted, SecondsLeft: int(math.Ceil(estimate.TimeLeft.Seconds())), Summary: l.Summary,
		Message: sentences(s.message(ctx, l), estimate.Warning(), lists.Refusals(&l.Summary)),
		Notice:  s.notice(l), Depth: l.Depth, Format: l.Format,
		Created: l.Created.UTC().Truncate(time.Millisecond), Updated: l.Updated.UTC().Truncate(time.Millisecond),
		StartedBy: l.CallerName, Active: l.Active(), Reading: l.Reading,
	}
	list.Counts.Distinct = l.Summary.Codes // all that the first release counted
	if l.Counts != nil {
		list.Counts, list.Suggestions = *l.Counts, l.Counts.Suggestions
	}
	if l.Counts != nil && l.State == lists.Done {
		list.SendReady = l.Counts.SendReady()
	}
	if l.Reading.HasColumns() {
		list.Column, list.OtherColumns = l.Reading.Column, l.Reading.OtherColumns
	}
	if l.Reading.Kind == "" && l.Format == sheet.XLSX {
		list.Reading.Kind = sheet.FromXLSX // all that the first release stored of it
	}
	return list
}

func (s *Service) message(ctx context.Context, l lists.List) string {
	const resumes = " The list goes on by itself once that is fixed."
	switch stranded := l.State != lists.Done && !l.SameSetup; {
	case stranded && auth.CallerFrom(ctx).IsOwner():
		return fmt.Sprintf("The list began with %s, and goes on only when a server runs with those settings again.", l.Setup)
	case stranded: // the setup names hosts, which are not a caller's business
		return "The list began with other backends or another depth, and goes on only when a server runs with those settings again."
	case errors.Is(l.Failure, lists.ErrRevoked):
		return fmt.Sprintf("The list has stopped: %v.", l.Failure)
	case errors.Is(l.Failure, lists.ErrDiskFull):
		return fmt.Sprintf("The list has stopped: %v.", l.Failure) + resumes
	case l.Failure != nil && l.State != lists.Failed:
		return fmt.Sprintf("Some addresses wait: %v. The list goes on by itself.", l.Failure)
	case l.Failure != nil:
		return s.ExplainFailure(ctx, l.Failure) + resumes
	case l.Greylisted > 0:
		return "Some mail servers said to try later (greylisting), or stopped answering, so their addresses wait to be asked again."
	case l.Summary.Codes[verify.BackendUnavailable] > 0:
		return "Some addresses have no answer, as our check of them failed. They may well work."
	}
	return ""
}

// notice goes by the list's own answers, where the server's settings have changed since.
func (s *Service) notice(l lists.List) string {
	switch {
	case l.Summary.Sources[verify.SourceMock] > 0:
		return verify.NoticeSimulated
	case l.SameSetup:
		return s.config.Verifier.Notice(l.Depth)
	case l.Summary.Confirmed < l.Summary.Valid+l.Summary.NotChecked:
		return "Not every mailbox was checked: " + l.Summary.Evidence() + "."
	}
	return ""
}
