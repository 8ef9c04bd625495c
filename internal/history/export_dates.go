package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/internal/memory"
	"github.com/mailknock/mailknock/internal/sheet"
)

// date gives an event its day, or a cause to be skipped. An opt-out is never skipped for its date.
func (e *export) date(next *event, row sheet.Cells, column int) error {
	if !e.options.Date.IsZero() {
		next.date = e.options.Date
		return nil
	}
	// In a table of subscribers, the date is the sign-up's. A bounce or an opt-out was the last change.
	if column == e.columns.date && e.columns.changed >= 0 && next.kind != memory.Delivered {
		column = e.columns.changed
	}
	if cell := cellAt(row.Values, column); cell == "" || isYes(cell) {
		column = e.columns.sent
	}
	cell := cellAt(row.Values, column)
	if cell == "" {
		return nil
	}
	read := readDate(cell)
	if read.ambiguous() && e.options.Order == "" {
		order, err := e.orderOfDates()
		if err != nil {
			return err
		}
		if order == "" {
			return &WhichOrderError{row.Line, strings.Clone(cell)}
		}
		e.options.Order = order
	}
	switch date := read.in(e.options.Order); {
	case !date.IsZero() && !inFuture(date):
		next.date, e.datedBy[column] = date, true
	case !isOptOut(next.kind):
		next.skip = BadDate
	}
	return nil
}

// orderOfDates reads the whole file for dates that fit one order alone. It is
// not known if there are none, or some of each.
func (e *export) orderOfDates() (DateOrder, error) {
	dateColumns := []int{e.columns.date, e.columns.changed, e.columns.sent}
	for _, c := range e.columns.events {
		dateColumns = append(dateColumns, c.column)
	}
	var dayFirst, monthFirst bool
	for row, err := range e.table.Rows() {
		if err != nil {
			return "", err
		}
		for _, column := range dateColumns {
			read := readDate(cellAt(row.Values, column))
			dayFirst = dayFirst || (!read.dayFirst.IsZero() && read.monthFirst.IsZero())
			monthFirst = monthFirst || (!read.monthFirst.IsZero() && read.dayFirst.IsZero())
		}
	}
	switch {
	case dayFirst == monthFirst:
		return "", nil
	case dayFirst:
		return DayFirst, nil
	}
	return MonthFirst, nil
}

func (e *export) dateColumnsUsed() (names []string) {
	for _, column := range slices.Sorted(maps.Keys(e.datedBy)) {
		names = append(names, columnName(e.table, column))
	}
	return names
}

func isYes(cell string) bool {
	return slices.Contains([]string{"yes", "y", "true", "t", "1", "x"}, strings.ToLower(cell))
}

// isYesOrDate is true of a mangled date too, which is then reported, but not of 0000-00-00.
func isYesOrDate(cell string) bool {
	return strings.ContainsAny(cell, "23456789") || isYes(cell)
}
