package sheet

// entry is a Row in 20 bytes that the garbage collector need not scan.
type entry struct {
	end      uint32 // of its address in the page's text
	line     uint32
	earlier  earlier
	column   uint8
	fault    fault
	marked   bool
	unproven bool
}

// entries holds a list's rows in pages. One slice that grew to a million
// would leave four times its size behind, in copies.
type entries struct {
	pages    []page
	count    int
	textSize int
	pending  []byte // the last page's text, until it is sealed
}

const pageRows = 1024

type page struct {
	entries *[pageRows]entry
	text    string // their addresses, end to end
}

// add takes the next row. Its address can be read after seal.
func (t *entries) add(e entry, address string) {
	if t.count%pageRows == 0 {
		t.seal()
		t.pages, t.pending = append(t.pages, page{entries: new([pageRows]entry)}), t.pending[:0]
	}
	t.pending = append(t.pending, address...)
	e.end = uint32(len(t.pending))
	*t.at(t.count) = e
	t.count++
	t.textSize += len(address)
}

func (t *entries) seal() {
	if len(t.pages) > 0 {
		t.pages[len(t.pages)-1].text = string(t.pending)
	}
}

// dropFrom forgets the rows of a line, and those below it.
func (t *entries) dropFrom(line int) {
	for t.count > 0 && int(t.at(t.count-1).line) >= line {
		t.count--
	}
}

func (t *entries) at(index int) *entry { return &t.pages[index/pageRows].entries[index%pageRows] }

func (t *entries) address(index int) string {
	start := uint32(0)
	if index%pageRows > 0 {
		start = t.at(index - 1).end
	}
	return t.pages[index/pageRows].text[start:t.at(index).end]
}
