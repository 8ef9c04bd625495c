package lists

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
)

// Request is what the user asks of one file.
type Request struct {
	sheet.Options
	Selection Selection
	// KeepEarlier keeps the verdicts that an earlier run wrote in the file,
	// except for those in Recheck, which are asked afresh.
	KeepEarlier bool
	Recheck     []verify.Verdict
}

// Run is one file on its way through: [Run.Begin], [Run.Check], [Run.Write], [Run.Finish].
type Run struct {
	Sheet *sheet.List
	// Resumes is when the unfinished run that this one goes on with began, if there is one.
	Resumes time.Time

	request Request
	runner  runner
	entryOf []int32       // by row; nil if no row needs a backend
	budget  *store.Budget // nil if the run needs no database
	journal string        // the path of an earlier release's, if there is one
	asked   int           // rows that have an entry
	latest  atomic.Pointer[snapshot]
}

// Open reads a list from a regular file, which must stay open until the list is written.
func (e *Engine) Open(file *os.File, request Request) (*Run, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	options := verify.Options{Depth: e.Setup.Depth, Timeout: e.Timeout, Bulk: true}
	r := &Run{request: request, runner: runner{engine: e, options: options, chunk: &chunk{}, progress: &progress{}, whole: true}}
	if r.Sheet, err = sheet.Open(file, info.Size(), request.Options); err != nil {
		return nil, err
	}
	r.latest.Store(&snapshot{total: r.Sheet.Len()})
	return r, r.checkEarlier()
}

// checkEarlier makes sure that there are earlier verdicts, where they are relied on.
func (r *Run) checkEarlier() error {
	if !r.request.KeepEarlier {
		return nil
	}
	if !r.Sheet.HasResults() {
		return errors.New("the file holds no earlier verdicts of mailknock, so there is nothing to recheck")
	}
	if len(r.request.Recheck) > 0 {
		return nil
	}
	for _, row := range r.Sheet.Rows() {
		if row.Earlier == nil && row.Known == nil {
			return fmt.Errorf("row %d has no earlier verdict that is surely about its address: recheck the unknown rows, which takes in such rows too", row.Line)
		}
	}
	return nil
}

// Unproven reports whether it keeps earlier verdicts that do not name their address.
func (r *Run) Unproven() bool {
	if !r.request.KeepEarlier {
		return false
	}
	for _, row := range r.Sheet.Rows() {
		if row.Unproven && r.given(row) != nil {
			return true
		}
	}
	return false
}

// given is the result that a row brings with it, or nil.
func (r *Run) given(row sheet.Row) *verify.Result {
	earlier, recheck := row.Earlier, r.request.Recheck
	if earlier == nil || !r.request.KeepEarlier || slices.Contains(recheck, earlier.Verdict) {
		return row.Known
	}
	// What was refused offline is free to ask again, and "replace all" hides a correction.
	if len(recheck) > 0 && earlier.Source == verify.SourceLocal && earlier.Verdict != verify.Valid {
		return nil
	}
	return earlier
}

// Begin finds what there is to ask, and any unfinished run of the same list.
func (r *Run) Begin(ctx context.Context) error {
	if r.runner.options.Depth == verify.DepthSyntax {
		return nil
	}
	plan := newPlan(r.Sheet, func(row sheet.Row) bool { return r.given(row) == nil })
	if len(plan.sets) == 0 {
		return nil
	}
	journal := r.readJournal()
	if err := r.resume(ctx, journal.paidCalls); err != nil {
		return fmt.Errorf("cannot save progress: %w", err)
	}
	plan.survey(ctx, r.runner.engine, r.runner.options)

	c, p := r.runner.chunk, r.runner.progress
	c.Entries, p.Backlog = make([]entry, len(plan.sets)), plan.backlog
	r.entryOf = make([]int32, r.Sheet.Len())
	for i, set := range plan.sets {
		c.Entries[i] = plan.entry(set)
		for _, row := range set {
			r.entryOf[row] = int32(i)
		}
		r.asked += len(set)
		c.apply(outcome{entry: i, answer: journal.answerTo(c.Entries[i].Address)}, p)
	}
	r.publish()
	return ctx.Err()
}

// Check asks the backends. It fails only if ctx ends. Rows that are held up are
// BackendUnavailable, and the Report says why.
func (r *Run) Check(ctx context.Context) error {
	r.runner.tick = func([]outcome) error {
		r.publish()
		return nil
	}
	defer r.publish()
	return errors.Join(r.runner.run(ctx, ""), ctx.Err())
}

// CanWrite gives now the refusal that Write would give after the checks.
func (r *Run) CanWrite(format sheet.Format) error {
	return r.Sheet.CanWrite(r.request.Selection.output(format, &Tally{}))
}

// Write writes the list with its verdicts. Check must have succeeded.
func (r *Run) Write(ctx context.Context, w io.Writer, format sheet.Format) (report Report, err error) {
	var tally Tally
	output := r.request.Selection.output(format, &tally)
	output.Result = func(index int, row sheet.Row) (verify.Result, error) {
		result, err := r.result(ctx, index, row)
		report.add(row, result)
		return result, errors.Join(err, ctx.Err())
	}
	report.Notes, err = r.Sheet.Write(w, output)
	report.Failure = r.failure(ctx)
	report.Notes = append(report.Notes, tally.notes()...)
	report.noteLocalFault()
	return report, err
}

func (r *Run) result(ctx context.Context, index int, row sheet.Row) (verify.Result, error) {
	verifier, c, selection := r.runner.engine.Verifier, r.runner.chunk, r.request.Selection
	if given := r.given(row); given != nil {
		return selection.withHistory(ctx, verifier, *given)
	}
	if r.entryOf == nil {
		return verifier.Check(ctx, row.Address, r.runner.options)
	}
	if e := &c.Entries[r.entryOf[index]]; e.Answer != 0 {
		return selection.withHistory(ctx, verifier, c.answerTo(e).result())
	}
	return selection.withHistory(ctx, verifier, verifier.Unanswered(row.Address, verify.BackendUnavailable))
}

// failure says why this run left rows without an answer, or is nil.
func (r *Run) failure(ctx context.Context) error {
	p, budget := r.runner.progress, ""
	if r.budget != nil {
		budget = r.budget.Name
	}
	held := r.runner.engine.holdup(ctx, p, budget)
	if p.Held[outage] > 0 || (held == nil && p.Summary.Codes[verify.BackendUnavailable] > 0) {
		return r.runner.lastFailure
	}
	return held
}

// Progress is how far a Run has got.
type Progress struct {
	Done       int `json:"done"`
	Total      int `json:"total"`
	Greylisted int `json:"greylisted,omitempty" doc:"Addresses that wait for a mail server that said to come back later"`
}

// snapshot is a copy of a Run's progress for other goroutines, of total rows to ask about.
type snapshot struct {
	progress progress
	total    int
}

func (r *Run) publish() {
	r.runner.progress.advance()
	p := *r.runner.progress
	p.Summary, p.Held, p.Backlog = verify.Summary{Total: p.Summary.Total}, nil, maps.Clone(p.Backlog)
	r.latest.Store(&snapshot{p, r.asked})
}

// Progress may be called while Check runs.
func (r *Run) Progress() Progress {
	s, total := r.latest.Load(), r.Sheet.Len()
	return Progress{Done: total - s.total + s.progress.Summary.Total, Total: total, Greylisted: s.progress.Greylisted}
}

// Estimate may be called while Check runs.
func (r *Run) Estimate(ctx context.Context) Estimate {
	s := r.latest.Load()
	return r.runner.engine.estimate(ctx, &s.progress, s.total)
}
