package sheet

import (
	"slices"

	"github.com/mailknock/mailknock/internal/sheet/grid"
)

// evidence is what a sample shows of one column. Of ours it shows nothing.
type evidence struct {
	column                      int
	naming                      grid.Naming
	filled, addresses, distinct int
	checkedBefore               int  // rows in which it holds the address that an earlier run checked
	usual                       bool // an address is no surprise in it
}

func (e evidence) mostly() bool { return e.addresses > 0 && e.addresses*2 >= e.filled }

func (l *layout) gatherEvidence(rows []grid.Record, checked map[int]string) {
	width := len(l.header)
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	checkedBefore := func(row *grid.Record) string { return checked[row.Line] }
	if len(checked) == 0 && len(l.blocks) > 0 {
		checkedBefore = l.blocks[0].checkedAddress
	}
	l.evidence = make([]evidence, width)
	for column := range l.evidence {
		e := &l.evidence[column]
		e.column = column
		if l.isOurs(column) {
			continue
		}
		if column < len(l.header) {
			e.naming = grid.NamingOf(l.header[column])
		}
		var addresses []string
		for i := range rows {
			cell := rows[i].Cell(column)
			e.filled += grid.Count(cell != "")
			if grid.HoldsAddresses(cell) {
				addresses = append(addresses, cell)
			}
		}
		slices.Sort(addresses)
		e.addresses, e.distinct = len(addresses), len(slices.Compact(addresses))
		e.usual = e.naming != grid.Unnamed || e.addresses*2 > len(rows)
		if e.addresses > 0 {
			e.checkedBefore = countSame(rows, column, checkedBefore)
		}
	}
}

// likeliest gives the columns that may be the list's own addresses, by the first rule that finds any.
func likeliest(columns []evidence, rows int) []evidence {
	isNamed := func(e evidence) bool { return e.naming == grid.Named }
	// A named column with nothing in it may fill further down, so it stays in the running.
	isAwaited := func(e evidence) bool { return isNamed(e) && e.filled == 0 }
	distinct := func(e evidence) int { return e.distinct }

	if people := most(those(columns, isNamed), distinct); people > 0 {
		return those(columns, func(e evidence) bool {
			isStaff := e.distinct*4 <= min(people, e.addresses) // a few owners, each of many contacts
			return (isNamed(e) && e.addresses > 0) || (e.naming == grid.Mentioned && e.mostly() && !isStaff)
		})
	}
	// "Owner email" says less than "Email" does, so any column with as many people in it is a rival.
	isMentioned := func(e evidence) bool { return e.naming != grid.Unnamed && e.mostly() }
	if people := most(those(columns, isMentioned), distinct); people > 0 {
		return those(columns, func(e evidence) bool {
			return isMentioned(e) || isAwaited(e) || e.distinct > people || (e.mostly() && e.distinct*4 > people)
		})
	}
	addresses := most(columns, func(e evidence) int { return e.addresses })
	for _, rule := range []func(evidence) bool{
		func(e evidence) bool {
			return (e.mostly() && e.addresses*4 > addresses) || (isAwaited(e) && rows > 100)
		},
		func(e evidence) bool { return e.addresses*4 > addresses },
	} {
		if found := those(columns, rule); len(found) > 0 {
			return found
		}
	}
	return those(columns, isNamed)
}

func those(columns []evidence, test func(evidence) bool) []evidence {
	return slices.DeleteFunc(slices.Clone(columns), func(e evidence) bool { return !test(e) })
}

func most(columns []evidence, measure func(evidence) int) (largest int) {
	for _, e := range columns {
		largest = max(largest, measure(e))
	}
	return largest
}
