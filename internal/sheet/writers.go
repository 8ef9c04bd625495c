package sheet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/internal/sheet/grid"
	"github.com/mailknock/mailknock/internal/sheet/text"
	"github.com/mailknock/mailknock/internal/sheet/xlsx"
)

func (j *judge) writeText(out grid.Buffer, format Format) error {
	source := j.list.source
	if j.list.beyondASCII && source.kind != FromAddresses && source.kind != FromResults {
		out.Put("\ufeff") // or Excel would take it for a legacy code page
	}
	return j.writeAfresh(text.NewWriter(out, format == TSV, source.rows).Write)
}

func (j *judge) writeNewBook(out grid.Buffer) (err error) {
	const addressWidth = 34
	design := xlsx.Design{Sheet: j.list.Sheet(), Widths: map[int]float64{}}
	if sheet, isXLSX := j.list.source.rows.(*xlsx.Sheet); isXLSX {
		design, err = sheet.Design()
	} else {
		for _, column := range j.list.layout.columns {
			design.Widths[column] = addressWidth
		}
	}
	if err != nil {
		return err
	}
	design.HeaderLine = j.list.layout.headerLine
	for _, field := range j.fields {
		if field.column >= j.list.width || design.Widths[field.column] == 0 {
			design.Widths[field.column] = blockWidths[field.cell]
		}
	}
	book, err := xlsx.NewWriter(out, design)
	if err != nil {
		return err
	}
	if err := j.writeAfresh(book.Write); err != nil {
		return err
	}
	return book.Close()
}

func (j *judge) editBook(out grid.Buffer) error {
	addition := xlsx.Addition{HeaderLine: j.list.layout.headerLine}
	for i, cell := range j.header() {
		if !j.list.layout.isOurs(cell.Column) {
			addition.Columns = append(addition.Columns, xlsx.Column{Index: cell.Column, Name: cell.Text, Width: blockWidths[j.fields[i].cell]})
		}
	}
	addition.Cells = func(rec *grid.Record) ([]grid.Cell, error) {
		added, _, err := j.annotate(rec)
		return added, err
	}
	return cmp.Or(j.list.source.rows.(*xlsx.Sheet).Edit(out, addition), j.finish())
}

// writeAfresh writes a new file. It gets a header if it had none, and its empty
// rows back, which a workbook leaves out, unless a filter takes them.
func (j *judge) writeAfresh(write recordWriter) error {
	layout := &j.list.layout
	if layout.header == nil {
		cells := make([]string, layout.columns[0]+1)
		cells[layout.columns[0]] = "email"
		if err := write(&grid.Record{Cells: cells, Raw: cells}, j.header()); err != nil {
			return err
		}
	}
	line := 0
	return j.eachRecord(func(rec *grid.Record, added []grid.Cell) error {
		keepsEmpty := !j.output.filters() || rec.Line <= layout.headerLine
		for line++; keepsEmpty && line < rec.Line; line++ {
			if err := write(&grid.Record{Line: line}, nil); err != nil {
				return err
			}
		}
		if j.output.ForSending && rec.Line > layout.headerLine {
			added = j.withBareAddress(rec, added)
		}
		return write(layout.spellLinks(rec), added)
	})
}

// withBareAddress adds the address that was checked, in place of a cell that holds more than that.
func (j *judge) withBareAddress(rec *grid.Record, added []grid.Cell) []grid.Cell {
	bare := grid.Cell{Column: j.list.layout.columns[0], Text: j.judged[0].Result.Address}
	if strings.EqualFold(rec.Cell(bare.Column), bare.Text) {
		return added
	}
	added = append(slices.Clone(added), bare)
	slices.SortFunc(added, func(a, b grid.Cell) int { return cmp.Compare(a.Column, b.Column) })
	return added
}

// spellLinks writes the checked addresses beside their labels, as a new file has no links.
func (l *layout) spellLinks(rec *grid.Record) *grid.Record {
	if len(rec.Links) == 0 || rec.Line <= l.headerLine {
		return rec
	}
	spelt := *rec
	spelt.Cells = slices.Clone(rec.Cells)
	for _, column := range l.columns {
		target, linked := linkIn(rec, column)
		if !linked || target == "" {
			continue
		}
		spelt.Cells[column] = target
		if named := strings.TrimSpace(rec.Cell(column)) + " <" + target + ">"; grid.IsFilled(rec.Cell(column)) && sameAddress(named, target) {
			spelt.Cells[column] = named
		}
		spelt.Values = slices.DeleteFunc(slices.Clone(spelt.Values), func(v grid.Value) bool { return v.Column == column })
	}
	return &spelt
}
