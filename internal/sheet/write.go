package sheet

import (
	"cmp"
	"fmt"
	"io"

	"github.com/mailknock/mailknock/internal/sheet/grid"
	"github.com/mailknock/mailknock/internal/sheet/xlsx"
	"github.com/mailknock/mailknock/verify"
)

// Output says what to write.
type Output struct {
	Format Format // by default, the list's own
	Keep   Filter // nil keeps the file whole

	// ForSending, which needs a filter, writes each address bare: a sender cannot import "Ann <ann@harbor.com>".
	ForSending bool

	// Result is called once for every row, unreadable ones too, in order.
	// Its error ends the writing, and is returned as it is.
	Result func(index int, row Row) (verify.Result, error)
}

// Filter picks the lines to write. It is asked once for each, in order, about
// its first address column.
type Filter func(*Judged) bool

// Judged is a row with its result.
type Judged struct {
	Row       Row
	Result    verify.Result
	Repeat    bool // a line above has the same address in this column
	Duplicate bool // and such a line was kept
}

func (o *Output) filters() bool { return o.Keep != nil }

// CanWrite gives the refusal that Write is sure to give, so that a caller can
// ask before the addresses are checked.
func (l *List) CanWrite(output Output) error {
	switch cmp.Or(output.Format, l.Format()) {
	case CSV, TSV, JSONL:
		return nil
	case XLSX:
		keepsEveryLine := l.source.kind != FromXLSX && !output.filters() && l.Len() > 0
		if keepsEveryLine && l.Row(l.Len()-1).Line+grid.Count(l.layout.header == nil) > grid.SheetRows {
			return xlsx.ErrTooLong
		}
		return nil
	}
	return fmt.Errorf("a list cannot be written as %q", output.Format)
}

// Write streams the list out with its results. The notes are sentences that tell
// the user what was not checked, and what could not be kept as it was.
func (l *List) Write(w io.Writer, output Output) (notes []string, err error) {
	if err := l.CanWrite(output); err != nil {
		return nil, err
	}
	out, judge, format := grid.NewBuffer(w), l.newJudge(output), cmp.Or(output.Format, l.Format())
	switch {
	case format == JSONL:
		err = judge.writeJSONL(out)
	case format != XLSX:
		err = judge.writeText(out, format)
	case l.reading.editsInPlace(format, output.filters()):
		err = judge.editBook(out)
	default:
		err = judge.writeNewBook(out)
	}
	if err != nil {
		return nil, err
	}
	if others := l.reading.OtherColumns; l.layout.guessed && len(others) > 0 {
		notes = append(notes, fmt.Sprintf("only column %.60q was checked, and there are more addresses in %s", l.Column(), listNames(others)))
	}
	if marks := l.reading.MarkColumns; output.ForSending && len(marks) > 0 {
		notes = append(notes, "the file itself marks opt-outs or bounces, in "+listNames(marks))
	}
	return append(notes, l.reading.Losses(format, output.filters())...), out.Flush()
}
