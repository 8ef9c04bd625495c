package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/internal/sheet/grid"
)

// A CRM's export has columns of its own that say whom not to mail. Headers and
// values are as [grid.Letters] writes them. The headers are matched whole, so
// that "SMS opt-out" and "Soft bounces" mark nobody.
var (
	optOutHeader = regexp.MustCompile(`^(?:has|is|hs|date)?(?:e?mail|marketing|newsletter)*` +
		`(?:unsub(?:scribed?)?|opt(?:ed)?out|donot(?:allow)?(?:bulk)?(?:email|contact)s?|abgemeldet|désinscrit|désabonné)` +
		`(?:(?:of|from)(?:all)?(?:email.*|marketing|newsletter)|email|date|time|at|on)?$`)
	bounceHeader  = regexp.MustCompile(`^(?:is|hs)?(?:email)?(?:hardbounced?|bounced|cleaned)(?:reason|date|time|at|on)?$|^cleantime$`)
	consentHeader = regexp.MustCompile(`^accepts(?:email)?marketing$`)
	statusHeader  = regexp.MustCompile(`^(?:e?mail|marketing|newsletter|subscription|subscriber|contact|member|lead)*(?:status|consent)$`)

	noes     = strings.Fields(`no n false f unchecked allow active subscribed optedin notoptedout notunsubscribed never nein falsch non faux nee onwaar falso não`)
	statuses = strings.Fields(`unsubscribed optedout optout donotcontact donotemail complained blocklisted blacklisted bounced hardbounce hardbounced cleaned`)
)

// IsOptOutHeader reports whether a column says, with a yes or a date, who has opted out of email.
func IsOptOutHeader(header string) bool { return optOutHeader.MatchString(grid.Letters(header)) }

// markColumn is a column in which the file marks rows as opted out or bounced.
type markColumn struct {
	column int
	marks  func(cell string) bool
	used   bool
}

func (l *layout) markColumns() (found []markColumn) {
	for column, header := range l.header {
		switch name := grid.Letters(header); {
		case slices.Contains(l.columns, column): // a list may be headed "Unsubscribed"
		case optOutHeader.MatchString(name), bounceHeader.MatchString(name):
			found = append(found, markColumn{column: column, marks: isSet})
		case consentHeader.MatchString(name):
			found = append(found, markColumn{column: column, marks: isNo})
		case statusHeader.MatchString(name):
			found = append(found, markColumn{column: column, marks: isStatusMark})
		}
	}
	return found
}

func isNo(cell string) bool { return cell == "0" || slices.Contains(noes, grid.Letters(cell)) }

// isSet takes any word that it does not know for a yes, as mailing an opt-out is
// the worse mistake. A link is the one that the person would unsubscribe by.
func isSet(cell string) bool {
	word := grid.Letters(cell)
	if word == "" {
		return strings.ContainsAny(cell, "123456789✓✔")
	}
	return !isNo(cell) && !slices.Contains(placeholders, word) && !strings.HasPrefix(word, "http")
}

func isStatusMark(cell string) bool { return slices.Contains(statuses, grid.Letters(cell)) }

// isMarked also records which columns mark the row.
func isMarked(rec *grid.Record, columns []markColumn) (marked bool) {
	for i := range columns {
		if c := &columns[i]; c.marks(rec.Cell(c.column)) {
			c.used, marked = true, true
		}
	}
	return marked
}

// spreadMarks marks every row of an address that any row marks: a CRM often holds a person twice.
func (l *List) spreadMarks(columns []markColumn) {
	for _, c := range columns {
		if c.used {
			l.reading.MarkColumns = append(l.reading.MarkColumns, l.layout.name(c.column))
		}
	}
	if len(l.reading.MarkColumns) == 0 {
		return
	}
	seen := newDuplicates(l)
	for i := range l.Len() {
		if l.entries.at(i).marked {
			seen.first(i)
		}
	}
	for i := range l.Len() {
		l.entries.at(i).marked = l.entries.at(seen.first(i)).marked
	}
}
