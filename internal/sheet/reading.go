package sheet

import (
	"fmt"
	"strings"
)

// Reading says how a file was read, and what of it some formats cannot keep.
// It is small enough to store, so a page can tell all that without the file.
type Reading struct {
	Kind         Kind     `json:"kind"`
	Column       string   `json:"column"`
	OtherColumns []string `json:"other_columns,omitempty"` // that hold addresses, each fit for Options
	Sheet        string   `json:"sheet,omitempty"`
	OtherSheets  []string `json:"other_sheets,omitempty"` // the same
	MarkColumns  []string `json:"mark_columns,omitempty"` // that mark some rows as opted out or bounced

	Headerless   bool `json:"headerless,omitempty"`
	Macros       bool `json:"macros,omitempty"`
	NotUTF8      bool `json:"not_utf8,omitempty"`
	LongCells    bool `json:"long_cells,omitempty"`
	LikeFormulas bool `json:"like_formulas,omitempty"` // some text would run as a formula in a text file
}

func (t *Table) reading() Reading {
	return Reading{
		Kind:   t.source.kind,
		Column: t.layout.name(t.AddressColumn()), OtherColumns: t.layout.otherColumns(),
		Sheet: t.source.sheet, OtherSheets: t.otherSheets,
		Headerless: t.layout.header == nil, Macros: t.source.macros,
	}
}

// HasColumns reports whether the file is a table, in which a column was chosen.
func (r *Reading) HasColumns() bool {
	return r.Column != "" && r.Kind != FromRecipients && r.Kind != FromResults && r.Kind != FromAddresses
}

// editsInPlace reports whether writing changes the workbook itself. A filter makes a
// new one, since comments, formulas and hidden copies would not follow the rows.
func (r *Reading) editsInPlace(format Format, filtered bool) bool {
	return r.Kind == FromXLSX && format == XLSX && !filtered
}

// Losses are sentences that say what writing the list will not keep as it was.
func (r *Reading) Losses(format Format, filtered bool) (losses []string) {
	inPlace, isText := r.editsInPlace(format, filtered), format == CSV || format == TSV
	isNewBook, fromBook := format == XLSX && !inPlace, r.Kind == FromXLSX || r.Kind == FromODS
	sheet := "the sheet"
	if r.Sheet != "" {
		sheet = fmt.Sprintf("sheet %.60q", r.Sheet)
	}
	for _, loss := range []struct {
		happens  bool
		sentence string
	}{
		{inPlace && r.Macros, "the workbook's macros are not kept"},
		{inPlace && r.Headerless, "the sheet has no header, so the added columns have none: they are " + strings.Join(blockNames[:], ", ")},
		{isNewBook && r.Kind == FromXLSX, "a filtered workbook is a new one, with the kept rows of " + sheet +
			" as values, their number formats and column widths: no formulas, comments or other sheets"},
		{isNewBook && r.Kind == FromODS, "the workbook is a new one, with the values of " + sheet + ": no formulas, formatting, comments or other sheets"},
		{isText && fromBook, "a text file keeps only the values of " + sheet + ": no formulas, formatting or other sheets"},
		{format != JSONL && r.Kind == FromVCard, "each contact becomes a row, without its photo and rarer fields"},
		{isText && r.LikeFormulas, "an apostrophe is put before text that would run as a formula"},
		{isNewBook && r.NotUTF8, "text that is not UTF-8 loses its special letters in a workbook, though CSV keeps them"},
		{isNewBook && r.LongCells, "text is cut to the 32,767 characters that a workbook's cell can hold"},
	} {
		if loss.happens {
			losses = append(losses, loss.sentence)
		}
	}
	return losses
}
