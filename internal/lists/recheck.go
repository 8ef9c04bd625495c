package lists

import (
	"context"
	"slices"

	"github.com/mailknock/mailknock/verify"
)

// Recheck makes a job that starts with an earlier one's answers, however old, and asks
// only about its unknown rows, and those of an undone import. The upload is that job's [Jobs.File].
func (j *Jobs) Recheck(ctx context.Context, callerID string, upload *Upload, earlier List) (List, error) {
	chunks, err := j.store.Chunks(ctx, earlier.ID)
	if err != nil {
		return List{}, err
	}
	// One job never holds both simulated and real answers.
	simulates := slices.Contains(j.engine.Setup.Backends, Mock)
	stands := func(answer *verify.Result) bool {
		decided := answer.Verdict != verify.Unknown && answer.Source != verify.SourceMock && !simulates
		return decided || answer.Code == verify.Unreadable
	}
	p, left := progress{Counts: &Counts{}}, map[string]int{}
	for i := range chunks {
		old, err := j.loadChunk(ctx, earlier.ID, chunks[i].Number)
		if err != nil {
			return List{}, err
		}
		c := chunk{Entries: make([]entry, len(old.Entries))}
		for n, e := range old.Entries {
			c.Entries[n] = entry{Address: e.Address, Rows: e.Rows, Marked: e.Marked}
			var answer verify.Result
			if e.Answer != 0 {
				answer, err = j.unlessUndone(ctx, &earlier, old.answerTo(&e).result())
			}
			if err != nil {
				return List{}, err
			}
			if e.Answer != 0 && stands(&answer) {
				c.apply(outcome{entry: n, answer: &answer}, &p)
			} else {
				left[domainOf(e.Address)]++
			}
		}
		chunks[i].Codes, chunks[i].Data = c.codes(), encode(&c)
	}
	// A job that was being deleted may have lost chunks before they were listed.
	if _, err := j.store.List(ctx, earlier.ID); err != nil {
		return List{}, err
	}
	if probes(earlier.Depth) {
		p.Backlog = biggestDomains(left)
	}
	return j.add(ctx, j.newList(callerID, earlier.Spec), upload, chunks, &p)
}
