package lists

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// Row is a row that has its answer.
type Row struct {
	Number int // as a spreadsheet program counts, or from 1 in a list of bare addresses
	Result verify.Result
}

// Filter picks rows. The zero value picks all that have their answer.
type Filter struct {
	Verdicts []verify.Verdict // any of these
	Codes    []verify.Code    // and any of these
	Kind     RowKind
	After    int // only rows with a higher number
}

func (f *Filter) keeps(code verify.Code) bool {
	return (len(f.Verdicts) == 0 || slices.Contains(f.Verdicts, code.Result().Verdict)) && (len(f.Codes) == 0 || slices.Contains(f.Codes, code))
}

// reader loads a list's chunks as its rows are reached.
type reader struct {
	jobs   *Jobs
	list   string
	filter Filter
	unread []store.Chunk  // by their first row
	loaded map[int]answer // by row
}

func (j *Jobs) newReader(ctx context.Context, id string, filter Filter) (*reader, error) {
	chunks, err := j.store.Chunks(ctx, id)
	chunks = slices.DeleteFunc(chunks, func(c store.Chunk) bool {
		return c.LastRow <= filter.After || !slices.ContainsFunc(strings.Fields(c.Codes), func(code string) bool { return filter.keeps(verify.Code(code)) })
	})
	return &reader{jobs: j, list: id, filter: filter, unread: chunks, loaded: map[int]answer{}}, err
}

// take returns a row's result, if it has one that the filter keeps. Rows must be taken in order.
func (r *reader) take(ctx context.Context, row int) (*verify.Result, error) {
	for len(r.unread) > 0 && r.unread[0].FirstRow <= row {
		if err := r.loadNext(ctx); err != nil {
			return nil, err
		}
	}
	loaded, found := r.loaded[row]
	if !found {
		return nil, nil
	}
	delete(r.loaded, row)
	return new(loaded.result()), nil
}

func (r *reader) loadNext(ctx context.Context) error {
	c, err := r.jobs.loadChunk(ctx, r.list, r.unread[0].Number)
	if err != nil {
		return err
	}
	r.unread = r.unread[1:]
	for _, e := range c.Entries {
		if e.Answer == 0 || !r.filter.keeps(c.Answers[e.Answer-1].Code) {
			continue
		}
		for n, row := range e.Rows {
			if int(row) > r.filter.After && r.filter.Kind.picks(c.Answers[e.Answer-1], n == 0) {
				r.loaded[int(row)] = c.answerTo(&e)
			}
		}
	}
	return nil
}

func (j *Jobs) loadChunk(ctx context.Context, list string, number int) (*chunk, error) {
	data, err := j.store.ChunkData(ctx, list, number)
	if err != nil {
		return nil, err
	}
	return decodeChunk(data)
}

// Rows returns the first rows that a filter picks, in order.
func (j *Jobs) Rows(ctx context.Context, id string, filter Filter, limit int) ([]Row, error) {
	r, err := j.newReader(ctx, id, filter)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for number := max(filter.After, 0) + 1; len(rows) < limit && len(r.unread)+len(r.loaded) > 0; number++ {
		result, err := r.take(ctx, number)
		if err != nil {
			return nil, err
		}
		if result != nil {
			rows = append(rows, Row{number, *result})
		}
	}
	return rows, nil
}

// Download is a list's file, ready to be written with its results.
type Download struct {
	sheet  *sheet.List
	output sheet.Output
	tally  Tally
}

// Open readies a download, in the list's own format if none is given. Rows that
// have no answer are BackendUnavailable. An active list gives [ErrUnfinished].
func (j *Jobs) Open(ctx context.Context, list List, format sheet.Format, selection Selection) (*Download, error) {
	if list.Active() {
		return nil, &UserError{ErrUnfinished}
	}
	r, err := j.newReader(ctx, list.ID, Filter{})
	if err != nil {
		return nil, err
	}
	d := &Download{}
	d.output = selection.output(format, &d.tally)
	if d.sheet, err = j.reopen(ctx, list); err != nil {
		return nil, err
	}
	if err := d.sheet.CanWrite(d.output); err != nil {
		return nil, &UserError{err}
	}
	d.output.Result = func(_ int, row sheet.Row) (verify.Result, error) {
		result, err := r.take(ctx, row.Line)
		switch {
		case err != nil:
			return verify.Result{}, err
		case row.Known != nil:
			result = row.Known
		case result == nil, result.Address != address.Normalize(row.Address): // another release read the file otherwise
			result = new(j.engine.Verifier.Unanswered(row.Address, verify.BackendUnavailable))
		}
		return j.review(ctx, &list, selection, *result)
	}
	// A list that was being deleted may have lost chunks before they were listed.
	_, err = j.store.List(ctx, list.ID)
	return d, err
}

// Stream writes the file. The notes say what it left out, and what it could not keep as it was.
func (d *Download) Stream(w io.Writer) (notes []string, err error) {
	notes, err = d.sheet.Write(w, d.output)
	return append(notes, d.tally.notes()...), err
}
