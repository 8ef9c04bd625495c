package history

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mailknock/mailknock/internal/sheet"
)

// Headers, as [letters] writes them. In each list the best comes first.
var (
	labelHeaders = strings.Fields(`event eventtype eventname type status sttext severity bouncetype recordtype suppressionreason reason`)
	wordsHeaders = strings.Fields(`diagnosticcode diagnostic smtpresponse smtpreply details deliverystatusmessage response errormessage error
		hardbouncereason bouncereason bouncemessage failurereason reason meta`)
	codeHeaders = strings.Fields(`status enhancedcode dsn statuscode smtpcode deliverystatuscode errorcode code`)
	dateHeaders = strings.Fields(`eventdate eventtime eventtimestamp date datetime timestamp ts time processed occurredat lasteventtime
		created createdat datecreated`)
	changedHeaders = strings.Fields(`updatedat lastchanged`)

	// eventHeader is that of a column for one kind of event: "Hard_Bounce_Date", "UNSUB_TIME", "Opened".
	eventHeader = regexp.MustCompile(`^(?:date(.+)|(.+?)(?:datetime|timestamp|date|time|at|on)|(.+ed))$`)
	sentHeader  = regexp.MustCompile(`^(?:sen[dt](?:at|on|date|time)|datesent)`)
	// otherDateHeader is that of a date in a person's life, which is no event's.
	otherDateHeader = regexp.MustCompile(`birth|dob|optin|confirm|sign|subscri|join|added|regist|since|expir|renew|purchase|order|login|modified`)
)

// columns says where a file has what. -1 is nowhere.
type columns struct {
	labels       []int // "hard bounce", "open"
	events       []eventColumn
	words, codes []int // the server's reply
	date         int
	changed      int // when a subscriber's record last changed
	sent         int // when the mail went out, which dates an event that has only a yes
}

// eventColumn holds, for each address, the date of one kind of event or a yes.
type eventColumn struct {
	column  int
	outcome outcome
}

// sampledColumn is a column's header, and its first cells that are not blank.
type sampledColumn struct {
	index  int
	header string // as letters writes it
	cells  []string
}

// mostly reports whether four cells in five pass a test.
func (c *sampledColumn) mostly(test func(string) bool) bool {
	passed := 0
	for _, cell := range c.cells {
		if test(cell) {
			passed++
		}
	}
	return passed > 0 && passed*5 >= len(c.cells)*4
}

// sample leaves out the address column, and the results in a file that mailknock has checked.
func sample(table *sheet.Table) ([]sampledColumn, error) {
	const mostRows, mostColumns, longestCell = 500, 500, 500
	var all []sampledColumn
	rows := 0
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		for i := range min(max(len(row.Values), len(table.Header())), mostColumns) {
			if i == len(all) {
				all = append(all, sampledColumn{index: i, header: letters(cellAt(table.Header(), i))})
			}
			if cell := cellAt(row.Values, i); cell != "" {
				all[i].cells = append(all[i].cells, strings.Clone(cell[:min(len(cell), longestCell)]))
			}
		}
		rows++
		if rows == mostRows {
			break
		}
	}
	if at := slices.IndexFunc(all, func(c sampledColumn) bool { return c.header == "verdict" }); at >= 0 {
		all = all[:at]
	}
	return slices.DeleteFunc(all, func(c sampledColumn) bool { return c.index == table.AddressColumn() }), nil
}

// findColumns goes by headers, and where they name nothing by values.
func findColumns(sampled []sampledColumn) columns {
	found := columns{
		labels: named(sampled, labelHeaders), words: named(sampled, wordsHeaders), codes: named(sampled, codeHeaders),
		date: first(named(sampled, dateHeaders)), changed: first(named(sampled, changedHeaders)), sent: -1,
	}
	var byValues []int // labels, which a surname or a tag may also look like
	namesEvents := false
	for _, c := range sampled {
		says := outcomeOf(eventHeader.ReplaceAllString(c.header, "$1$2$3"))
		hasEvents := slices.ContainsFunc(c.cells, isEventLabel)
		switch {
		case slices.Contains(found.labels, c.index):
			namesEvents = namesEvents || hasEvents
		case eventHeader.MatchString(c.header) && says > sent && says != failed:
			found.events, namesEvents = append(found.events, eventColumn{c.index, says}), true
		case sheet.IsOptOutHeader(c.header):
			found.events = append(found.events, eventColumn{c.index, unsubscribed})
		case sentHeader.MatchString(c.header) && c.mostly(isDate):
			found.sent = c.index
		case hasEvents && c.mostly(isLabel) && !strings.HasSuffix(c.header, "name"):
			byValues = append(byValues, c.index)
		case c.mostly(isReply):
			found.words = slices.Insert(found.words, 0, c.index)
		}
	}
	if !namesEvents {
		found.labels = append(found.labels, byValues...)
	}
	return found
}

// dateByValues finds the date in a file whose headers name none.
func dateByValues(sampled []sampledColumn, table *sheet.Table) (int, error) {
	var candidates []int
	for _, c := range sampled {
		if c.mostly(isWrittenDate) && !otherDateHeader.MatchString(c.header) {
			candidates = append(candidates, c.index)
		}
	}
	if len(candidates) > 1 {
		return -1, fmt.Errorf("%w, such as %s and %s: head the events' own with \"date\", or give one date for the whole file",
			ErrWhichDate, columnName(table, candidates[0]), columnName(table, candidates[1]))
	}
	return first(candidates), nil
}

func isLabel(cell string) bool { return outcomeOf(cell) > unrecognized }

func isEventLabel(cell string) bool { return outcomeOf(cell) > sent }

// isReply wants more than the code, which a street's number would pass for.
func isReply(cell string) bool { return refusal.MatchString(cell) && enhancedCode.MatchString(cell) }

// isWrittenDate is false for a number, which may as well be an id or a telephone's.
func isWrittenDate(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil && isDate(cell)
}

func isDate(cell string) bool { return !readDate(cell).in("").IsZero() }

func named(sampled []sampledColumn, headers []string) (found []int) {
	for _, header := range headers {
		for _, c := range sampled {
			if c.header == header {
				found = append(found, c.index)
			}
		}
	}
	return found
}

func first(columns []int) int {
	if len(columns) == 0 {
		return -1
	}
	return columns[0]
}

func columnName(table *sheet.Table, column int) string {
	if name := cellAt(table.Header(), column); name != "" {
		return fmt.Sprintf("%.60q", name)
	}
	return fmt.Sprint("column ", column+1)
}

// cellAt is trimmed, and empty for a cell that is blank or is not there.
func cellAt(cells []string, column int) string {
	if column < 0 || column >= len(cells) {
		return ""
	}
	cell := strings.TrimSpace(cells[column])
	if len(cell) <= len("null") && isBlank(cell) {
		return ""
	}
	return cell
}
