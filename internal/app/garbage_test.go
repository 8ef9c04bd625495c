package app

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"
	"time"
)

// It is not parallel, as the collector is the whole process's.
func TestTheAllowanceFollowsTheHeapAndTakesNoMemory(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	var running sync.WaitGroup
	running.Go(func() { allowGarbage(t.Context()) })
	t.Cleanup(running.Wait)

	const slack = 15 << 20
	for _, size := range []int64{0, 200 << 20, 0} {
		held := make([]byte, size)
		want := size + size*garbagePercent/100 + garbageAllowance
		goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
		for deadline := time.Now().Add(30 * time.Second); ; {
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
			metrics.Read(goal)
			if got := int64(goal[0].Value.Uint64()); got > want-slack && got < want+slack {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("with %d MB in use the heap may grow to %d MB, want about %d", size>>20, got>>20, want>>20)
			}
		}
		runtime.KeepAlive(held)
	}
}
