package sheet

import (
	"fmt"
	"strings"
	"testing"
)

func TestRowsAndFootersCrossPages(t *testing.T) {
	for _, rows := range []int{pageRows - 1, pageRows, pageRows + 1, 2*pageRows + 7} {
		var file strings.Builder
		file.WriteString("name,email\n")
		for i := range rows {
			fmt.Fprintf(&file, "Ann,ann%d@harbor.com\n", i)
		}
		list := open(t, file.String()+",\nConfidential,Do not share\nPrinted,Page 1\n", Options{})
		if list.Len() != rows {
			t.Errorf("%d rows, want %d", list.Len(), rows)
		}
		for i, row := range list.Rows() {
			if row.Address != fmt.Sprintf("ann%d@harbor.com", i) || row.Line != i+2 {
				t.Fatalf("row %d of %d is %+v", i, rows, row)
			}
		}
	}
}
