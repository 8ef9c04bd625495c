package sheet

import (
	"hash/maphash"

	"github.com/mailknock/mailknock/verify/address"
)

// duplicates finds rows whose address came before. It is a hash table of row
// numbers, which for a long list is a third of the size of a map of strings.
type duplicates struct {
	rows  *entries
	seed  maphash.Seed
	slots []slot
}

type slot struct{ hash, row uint32 } // rows count from 1, so 0 is a free slot

func newDuplicates(list *List) *duplicates {
	return &duplicates{rows: &list.entries, seed: maphash.MakeSeed(), slots: make([]slot, list.Len()*3/2+1)}
}

// first is the earliest row that it was asked about with this row's address, in the same column.
func (d *duplicates) first(index int) int {
	text, column := address.Normalize(d.rows.address(index)), d.rows.at(index).column
	hash := uint32(maphash.String(d.seed, text))
	for at := int(hash % uint32(len(d.slots))); ; at = (at + 1) % len(d.slots) {
		taken := d.slots[at]
		if taken.row == 0 {
			d.slots[at] = slot{hash, uint32(index + 1)}
			return index
		}
		earlier := int(taken.row - 1)
		if taken.hash == hash && d.rows.at(earlier).column == column && address.Normalize(d.rows.address(earlier)) == text {
			return earlier
		}
	}
}
