package sheet

import (
	"strings"
	"unicode/utf8"

	"github.com/mailknock/mailknock/internal/sheet/grid"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// fault is why a row is unreadable.
type fault uint8

const (
	readable fault = iota
	blank
	several
	notUTF8
	shifted
	repeatedHeader
	exchangeName
	computedLink
)

var reasons = [...]string{
	blank:          "the address cell is blank",
	several:        "the cell holds several addresses, so give each a row of its own",
	notUTF8:        "the address is not in UTF-8, so save the file as UTF-8 to have it checked",
	shifted:        "the row's address is in another column, so its cells may have shifted",
	repeatedHeader: "the row repeats the header",
	exchangeName:   "the cell holds Exchange's internal name for a person, so put their email address in its place",
	computedLink:   "a formula works out the address that the cell links to, so put the address itself in the cell",
}

func (f fault) result(cell string) *verify.Result {
	result := verify.Unreadable.Result()
	result.Address = strings.ToValidUTF8(address.Normalize(cell), "\ufffd")
	result.Reason, result.Source = reasons[f], verify.SourceLocal
	return &result
}

// IsBlank reports whether a result is that of a blank address cell.
func IsBlank(result *verify.Result) bool {
	return result.Code == verify.Unreadable && result.Reason == reasons[blank]
}

// read takes the address from a column of a data record.
func (l *layout) read(rec *grid.Record, column int) (string, fault) {
	cell, linked := l.cellIn(rec, column)
	text := shorten(cell)
	switch {
	case linked && cell == "":
		return text, computedLink
	case !grid.IsFilled(cell):
		return text, blank
	case isExchangeName(cell):
		return text, exchangeName
	case !grid.HasAt(cell) && column < len(l.header) && grid.Trim(cell) == l.header[column]:
		return text, repeatedHeader
	case !grid.HasAt(cell) && l.hasStrayAddress(rec):
		return text, shifted
	case !utf8.ValidString(cell):
		return text, notUTF8
	case grid.IsSeveral(cell):
		return text, several
	}
	return text, readable
}

// cellIn is a cell's text or, under a label, the address that it links to.
func (l *layout) cellIn(rec *grid.Record, column int) (cell string, linked bool) {
	if target, linked := linkIn(rec, column); linked {
		return target, true
	}
	cell = rec.Cell(column)
	if !utf8.ValidString(cell) {
		cell = trimLegacySpace(cell)
	}
	if len(l.blocks) > 0 {
		return grid.Undefuse(cell), false
	}
	return cell, false
}

// trimLegacySpace takes off the no-break space of the Windows and ISO code pages, which
// pasting leaves after an address. At its start, the same byte may be a letter of another.
func trimLegacySpace(cell string) string {
	for strings.HasSuffix(cell, "\xa0") || strings.HasSuffix(cell, " ") {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// linkIn finds the address under a label. Where a cell shows an address itself,
// that counts: typing over one leaves the old link behind.
func linkIn(rec *grid.Record, column int) (target string, linked bool) {
	cell := rec.Cell(column)
	if text, isFormula := strings.CutPrefix(cell, "="); isFormula {
		formula := grid.ParseFormula(text, rec.Line)
		return formula.Address(rec), formula.IsMailto()
	}
	for _, link := range rec.Links {
		if link.Column == column {
			return link.Address, !grid.HasAt(strings.ReplaceAll(cell, " @ ", " "))
		}
	}
	return "", false
}

func (l *layout) hasStrayAddress(rec *grid.Record) bool {
	for column, cell := range rec.Cells {
		expected := column < len(l.evidence) && l.evidence[column].usual
		if !expected && grid.IsAddress(cell) && !l.isOurs(column) {
			return true
		}
	}
	return false
}

// isExchangeName knows "/o=Firm/ou=…/cn=Recipients/cn=ann", which Outlook exports
// for a colleague. It may have an @, and then even pass for an address.
func isExchangeName(cell string) bool {
	if strings.IndexByte(cell, '=') < 0 {
		return false
	}
	cell = strings.ToLower(cell)
	return strings.Contains(cell, "/o=") && strings.Contains(cell, "/cn=") && !grid.IsSeveral(cell)
}

// longestKept is twice the longest address. Every row's text is held and stored,
// and a workbook can name one huge string in each.
const longestKept = 512

// shorten keeps of an address cell what its verdict needs.
func shorten(cell string) string {
	if len(cell) <= longestKept {
		return cell
	}
	return clip(address.Normalize(cell))
}

func clip(text string) string {
	if len(text) <= longestKept {
		return text
	}
	return strings.ToValidUTF8(text[:longestKept-len("…")], "") + "…"
}
