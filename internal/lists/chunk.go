package lists

import (
	"encoding/json"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// chunk is some of a list's addresses and their answers. Its JSON is a stored format.
type chunk struct {
	Entries []entry `json:"entries"`
	// Answers has each once, since many addresses differ only in what their entry holds.
	Answers []*verify.Result `json:"answers,omitempty"`

	numbers map[uint64]int32 // of the Answers, by their hash
}

// entry is a distinct address, and the rows that hold it.
type entry struct {
	Address string  `json:"a"` // as the first of them has it
	Rows    []int32 `json:"r"`
	Known   bool    `json:"known,omitempty"`  // it will need no probe
	Marked  bool    `json:"marked,omitempty"` // see [sheet.Row]

	Answer    int32 `json:"n,omitempty"` // its number in Answers, from 1; 0 while it has none
	LatencyMS int32 `json:"l,omitempty"`
	CheckedAt int64 `json:"t,omitempty"` // in Unix seconds
	retry
}

// outcome is what became of asking about an entry: its answer, or else a retry.
type outcome struct {
	entry  int
	answer *verify.Result
	retry  retry
}

var answerSeed = maphash.MakeSeed()

func decodeChunk(data []byte) (*chunk, error) {
	c := &chunk{}
	return c, json.Unmarshal(data, c)
}

// apply records an outcome, and counts it. Only an entry's first answer counts.
func (c *chunk) apply(o outcome, p *progress) {
	e := &c.Entries[o.entry]
	if e.Answer != 0 {
		return
	}
	p.countWaiting(e, -1)
	e.retry = o.retry
	p.countWaiting(e, +1)
	if o.answer == nil {
		return
	}
	p.countAnswer(e, o.answer)
	shared := *o.answer
	if !shared.CheckedAt.IsZero() {
		e.CheckedAt = shared.CheckedAt.Unix()
	}
	e.LatencyMS = int32(shared.LatencyMS)
	shared.Address, shared.LatencyMS, shared.CheckedAt = "", 0, time.Time{}
	e.Answer = c.numberOf(shared)
}

func (c *chunk) numberOf(answer verify.Result) int32 {
	if c.numbers == nil {
		c.numbers = map[uint64]int32{}
		for i, stored := range c.Answers {
			c.numbers[maphash.Comparable(answerSeed, *stored)] = int32(i + 1)
		}
	}
	hash := maphash.Comparable(answerSeed, answer)
	if number := c.numbers[hash]; number == 0 || *c.Answers[number-1] != answer {
		c.Answers = append(c.Answers, new(answer))
		c.numbers[hash] = int32(len(c.Answers))
	}
	return c.numbers[hash]
}

// answer is an entry's Result in a few bytes.
type answer struct {
	address   string
	shared    *verify.Result
	latencyMS int32
	checkedAt int64
}

func (c *chunk) answerTo(e *entry) answer {
	return answer{e.Address, c.Answers[e.Answer-1], e.LatencyMS, e.CheckedAt}
}

func (a answer) result() verify.Result {
	result := *a.shared
	result.Address, result.LatencyMS = address.Normalize(a.address), int64(a.latencyMS)
	if a.checkedAt != 0 {
		result.CheckedAt = time.Unix(a.checkedAt, 0).UTC()
	}
	return result
}

// codes names the codes among the answers, so that a search can pass the chunk by.
func (c *chunk) codes() string {
	codes := map[string]bool{}
	for _, answer := range c.Answers {
		codes[string(answer.Code)] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(codes)), " ")
}

// nextDue is when the first of the entries left may be asked about, or -1 if none is left.
func (c *chunk) nextDue() int64 {
	due := int64(-1)
	for i := range c.Entries {
		if e := &c.Entries[i]; e.Answer == 0 && (due < 0 || e.Due < due) {
			due = e.Due
		}
	}
	return due
}

// encode gives the JSON of one of this package's stored types, which cannot fail.
func encode[T Spec | progress | chunk](value *T) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
