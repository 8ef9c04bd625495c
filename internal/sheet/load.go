package sheet

import (
	"slices"
	"unicode/utf8"

	"github.com/mailknock/mailknock/internal/sheet/grid"
	"github.com/mailknock/mailknock/internal/sheet/xlsx"
)

// load is the pass that keeps the address columns.
func (l *List) load() error {
	var footer footerFinder
	l.earlier.numbers = map[string]uint32{}
	l.width = max(len(l.layout.header), slices.Max(l.layout.columns)+1)
	added, marks := l.addedWidth(), l.layout.markColumns()
	for rec, err := range l.source.Records() {
		if err != nil {
			return err
		}
		l.inspect(rec)
		if rec.Line > l.layout.headerLine && isFilledRow(rec) {
			l.width = max(l.width, len(rec.Cells))
			footer.see(rec.Line, !l.layout.hasTotals || l.layout.mayHoldAddress(rec))
		}
		if l.layout.isData(rec) {
			l.addEntries(rec, isMarked(rec, marks))
		}
		if err := checkSize(l.Len(), l.width+added, l.entries.textSize+l.earlier.size); err != nil {
			return err
		}
	}
	l.entries.seal()
	l.footerLine, l.earlier.numbers = footer.line, nil
	if l.footerLine > 0 {
		l.entries.dropFrom(l.footerLine)
	}
	if l.source.kind != FromAddresses && !slices.ContainsFunc(l.entries.pages, func(p page) bool { return grid.HasAt(p.text) }) {
		return noAddressesIn(l.Column())
	}
	l.spreadMarks(marks)
	return nil
}

func (l *List) addEntries(rec *grid.Record, marked bool) {
	for i, column := range l.layout.columns {
		text, fault := l.layout.read(rec, column)
		if i > 0 && fault == blank {
			continue // most people have no second address
		}
		e := entry{line: uint32(rec.Line), column: uint8(i), fault: fault, marked: marked}
		if own := &l.layout.own[i]; own.columns[verdictCell] >= 0 && fault == readable {
			l.readEarlier(&e, own, rec, text)
		}
		l.entries.add(e, text)
	}
}

// addedWidth counts the columns that writing adds.
func (l *List) addedWidth() (added int) {
	for _, own := range l.layout.own {
		for _, column := range own.columns {
			added += grid.Count(column < 0)
		}
	}
	return added
}

// inspect looks for cells that some format cannot keep as they are.
func (l *List) inspect(rec *grid.Record) {
	r, fromText := &l.reading, l.source.kind == FromText
	for _, cell := range rec.Cells {
		r.NotUTF8 = r.NotUTF8 || !utf8.ValidString(cell)
		r.LongCells = r.LongCells || xlsx.Fit(cell) != cell
		if !fromText {
			r.LikeFormulas = r.LikeFormulas || grid.StartsFormula(cell)
			l.beyondASCII = l.beyondASCII || utf8.RuneCountInString(cell) < len(cell)
		}
	}
}
