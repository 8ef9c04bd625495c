package sheet

import (
	"strings"
	"time"

	"github.com/mailknock/mailknock/internal/sheet/grid"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// earlierResults holds what a file that we wrote says of its rows. Rows that say the same share it.
type earlierResults struct {
	packed  []string // a block's first cells, joined; from 1
	numbers map[string]uint32
	size    int
	scratch []byte
}

// earlier refers to a row's earlier result. The zero value is none.
type earlier struct {
	number    uint32
	checkedAt uint32 // in Unix seconds
}

func (e *earlierResults) add(cells *block) (row earlier) {
	const longest = 4096 // we write no such result
	e.scratch = e.scratch[:0]
	for _, cell := range cells[:resultWidth] {
		e.scratch = append(append(e.scratch, cell...), 0)
	}
	if len(e.scratch) > longest {
		return row
	}
	row.number = e.numbers[string(e.scratch)]
	if row.number == 0 {
		packed := string(e.scratch)
		e.packed, e.size = append(e.packed, packed), e.size+len(packed)
		row.number = uint32(len(e.packed))
		e.numbers[packed] = row.number
	}
	if cells[checkedAtCell] != "" {
		checkedAt, _ := time.Parse(time.RFC3339, cells[checkedAtCell])
		row.checkedAt = uint32(max(checkedAt.Unix(), 0))
	}
	return row
}

// result gives the earlier result of a row that is readable now, or nil.
func (e *earlierResults) result(row earlier, text string) *verify.Result {
	if row.number == 0 {
		return nil
	}
	var cells block
	packed := e.packed[row.number-1]
	for i := range resultWidth {
		cells[i], packed, _ = strings.Cut(packed, "\x00")
	}
	result := cells.result()
	if result == nil {
		return nil
	}
	result.Address = address.Normalize(text)
	if row.checkedAt > 0 {
		result.CheckedAt = time.Unix(int64(row.checkedAt), 0).UTC()
	}
	if wasCorrected(result) {
		return nil
	}
	return result
}

// readEarlier gives a row its earlier result, unless that may be about another address of the row.
func (l *List) readEarlier(e *entry, own *placement, rec *grid.Record, text string) {
	checked := own.checkedAddress(rec)
	if sameAddress(checked, text) || (checked == "" && !l.layout.hasOtherAddress(rec, text)) {
		e.earlier, e.unproven = l.earlier.add(new(own.cells(rec))), checked == ""
	}
}

func (l *layout) hasOtherAddress(rec *grid.Record, text string) bool {
	for column, cell := range rec.Cells {
		if grid.IsAddress(cell) && !l.isOurs(column) && !sameAddress(cell, text) {
			return true
		}
	}
	return false
}

// wasCorrected reports whether an earlier result cannot be about the address beside
// it. A file may lack checked_address, and "replace all" changes that column too.
func wasCorrected(earlier *verify.Result) bool {
	if earlier.Code == verify.BadSyntax && earlier.Source == verify.SourceLocal {
		_, err := address.Parse(earlier.Address)
		return err == nil
	}
	return earlier.Code == verify.Unreadable || earlier.Suggestion == earlier.Address
}
