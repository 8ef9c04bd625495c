package sheet

import (
	"cmp"
	"slices"

	"github.com/mailknock/mailknock/internal/sheet/grid"
)

// judge takes a list's results in order, and turns them into the cells to add to each record.
type judge struct {
	list   *List
	output Output
	seen   *duplicates
	kept   []bool   // by an address's first row: a line with that address was kept
	next   int      // index of the first row not taken
	judged []Judged // the line last taken

	blocks []placement // by checked column
	fields []field     // of all the blocks, from left to right
	added  []grid.Cell // the same
	times  timeSpeller
}

// field is one of our columns.
type field struct{ column, block, cell int }

func (l *List) newJudge(output Output) *judge {
	j := &judge{list: l, output: output, seen: newDuplicates(l), kept: make([]bool, l.Len()), blocks: l.layout.placeBlocks(l.width)}
	for block, p := range j.blocks {
		for cell, column := range p.columns {
			j.fields = append(j.fields, field{column, block, cell})
		}
	}
	slices.SortFunc(j.fields, func(a, b field) int { return cmp.Compare(a.column, b.column) })
	j.added = make([]grid.Cell, len(j.fields))
	return j
}

// takeLine takes the results of the next line, and reports whether the filter keeps it.
func (j *judge) takeLine() (kept bool, err error) {
	j.judged = j.judged[:0]
	for line := j.list.entries.at(j.next).line; j.next < j.list.Len() && j.list.entries.at(j.next).line == line; j.next++ {
		j.judged = append(j.judged, Judged{Row: j.list.Row(j.next)})
		judged := &j.judged[len(j.judged)-1]
		judged.Result, err = j.output.Result(j.next, judged.Row)
		if err != nil {
			return false, err
		}
		first := j.next
		if judged.Row.Known == nil {
			first = j.seen.first(j.next)
		}
		judged.Repeat, judged.Duplicate = first != j.next, j.kept[first]
		if judged.Row.Column == 0 {
			kept = !j.output.filters() || j.output.Keep(judged)
		}
		j.kept[first] = j.kept[first] || kept
	}
	return kept, nil
}

// annotate gives the cells to add to a record, which last until the next call,
// and makes sure that the record is the one that Open read.
func (j *judge) annotate(rec *grid.Record) (added []grid.Cell, kept bool, err error) {
	list, layout := j.list, &j.list.layout
	switch {
	case rec.Line == layout.headerLine:
		return j.header(), true, nil
	case rec.Line < layout.headerLine: // a title, which a filter would make wrong if it counts the rows
		counts := rec.Sums || layout.isTotal(rec)
		return nil, !counts || !j.output.filters(), nil
	case !layout.isData(rec) || (list.footerLine > 0 && rec.Line >= list.footerLine):
		return j.erase(rec), !j.output.filters(), nil
	case j.next == list.Len():
		return nil, false, errChanged
	}
	kept, err = j.takeLine()
	if err != nil {
		return nil, false, err
	}
	clear(j.added)
	for i := range j.judged {
		judged := &j.judged[i]
		cell, _ := layout.cellIn(rec, layout.columns[judged.Row.Column])
		if shorten(cell) != judged.Row.Address {
			return nil, false, errChanged
		}
		cells := blockOf(&judged.Result, judged.Duplicate, &j.times)
		if judged.Row.Unproven && judged.Result == *judged.Row.Earlier {
			cells[checkedAddressCell] = "" // copying a verdict does not show what it was about
		}
		j.fill(judged.Row.Column, &cells)
	}
	return j.added, kept, nil
}

func (j *judge) fill(block int, cells *block) {
	for i, field := range j.fields {
		j.added[i].Column = field.column
		if field.block == block {
			j.added[i].Text = cells[field.cell]
		}
	}
}

func (j *judge) header() []grid.Cell {
	for i := range j.blocks {
		j.fill(i, new(j.list.layout.blockHeader(&j.blocks[i])))
	}
	return j.added
}

// erase blanks an earlier result in a row that gets none now.
func (j *judge) erase(rec *grid.Record) []grid.Cell {
	if new(j.blocks[0].cells(rec)).result() == nil {
		return nil
	}
	clear(j.added)
	j.fill(0, &block{})
	return j.added
}

// finish makes sure that every row was met.
func (j *judge) finish() error {
	if j.next < j.list.Len() {
		return errChanged
	}
	return nil
}

// recordWriter writes a record and the cells to add to it.
type recordWriter func(*grid.Record, []grid.Cell) error

// eachRecord writes each record that stays.
func (j *judge) eachRecord(write recordWriter) error {
	for rec, err := range j.list.source.Records() {
		if err != nil {
			return err
		}
		added, kept, err := j.annotate(rec)
		if kept {
			err = write(rec, added)
		}
		if err != nil {
			return err
		}
	}
	return j.finish()
}
