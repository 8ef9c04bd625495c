// Package sheet reads lists of addresses from the files that people keep them
// in, and writes those files back with a result beside each address.
//
// [Open] tells the format by content and gets a source of records from that
// format's package: text, xlsx, ods or vcard. From a sample of them findLayout
// picks the header and the address column, and one pass then keeps that column
// alone. [List.Write] goes through the source a second time, and hands each
// record, with the cells that we add, to the writer of the format wanted.
//
// docs/files.md has the rules as users see them.
package sheet

import (
	"io"
	"iter"

	"github.com/mailknock/mailknock/verify"
)

// Options settle what a file leaves open. The zero value suits most files.
type Options struct {
	Column      string   // a header in any case, a number from 1, or a letter
	MoreColumns []string // to check as well; each gets its own block of results
	Sheet       string   // a workbook's sheet: its name in any case, or a number from 1

	// Checked has, by line, the first addresses that an earlier reading of this
	// same file gave. Their column is then chosen again, though the rules have changed.
	Checked map[int]string
}

// Row is a cell that gets a result. With [Options.MoreColumns], a line has one
// for the first column, and one for each of the others that is not blank.
type Row struct {
	Address string         // the cell's text, or the address that it links to
	Line    int            // the row's number in a spreadsheet program
	Column  int            // 0 for the first column checked, 1 for the next
	Known   *verify.Result // the result of an unreadable row, which needs no check
	Earlier *verify.Result // what a file that we wrote says about this same address
	Marked  bool           // the file's own columns say that the address opted out or bounced

	// Unproven is true of an Earlier with no checked_address. The address may have been corrected since.
	Unproven bool
}

// List is an open list file. It never changes, so goroutines may share it.
type List struct {
	source  source
	layout  layout
	reading Reading

	entries     entries
	earlier     earlierResults
	width       int // cells in the widest row
	footerLine  int // or 0
	beyondASCII bool
}

// Open reads a list. The file must stay open and unchanged until the last Write.
// Errors are sentences for the user: see also [AmbiguousError] and [ErrTooLarge].
func Open(file io.ReaderAt, size int64, options Options) (*List, error) {
	table, err := OpenTable(file, size, options)
	if err != nil {
		return nil, err
	}
	list := &List{source: table.source, layout: table.layout, reading: table.reading()}
	if err := list.load(); err != nil {
		return nil, err
	}
	return list, nil
}

// Len counts the rows that get a result.
func (l *List) Len() int { return l.entries.count }

// Format is the format that gives the file back in its own shape, or the nearest to it.
func (l *List) Format() Format { return l.source.format }

// Reading says how the file was read.
func (l *List) Reading() Reading { return l.reading }

// Sheet names the sheet that was read, and is empty unless the file is a workbook.
func (l *List) Sheet() string { return l.reading.Sheet }

// Column names the first address column: by its header or, lacking one, its letter.
func (l *List) Column() string { return l.reading.Column }

// Columns names every address column that is checked.
func (l *List) Columns() (names []string) {
	for _, column := range l.layout.columns {
		names = append(names, l.layout.name(column))
	}
	return names
}

// HasResults reports whether the file has our columns, whatever addresses they were about.
func (l *List) HasResults() bool { return len(l.layout.blocks) > 0 }

// Rows yields the rows in order, numbered from 0.
func (l *List) Rows() iter.Seq2[int, Row] {
	return func(yield func(int, Row) bool) {
		for i := range l.Len() {
			if !yield(i, l.Row(i)) {
				return
			}
		}
	}
}

// Row is the row that Rows numbers index.
func (l *List) Row(index int) Row {
	entry := l.entries.at(index)
	row := Row{Address: l.entries.address(index), Line: int(entry.line), Column: int(entry.column), Marked: entry.marked}
	if entry.fault != readable {
		row.Known = entry.fault.result(row.Address)
	} else {
		row.Earlier = l.earlier.result(entry.earlier, row.Address)
		row.Unproven = entry.unproven && row.Earlier != nil
	}
	return row
}
