package app

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets garbage double the heap. On a small server that is every few dozen MCP
// calls, and on one that holds a long list it is hundreds of megabytes.
const (
	garbagePercent   = 40       // of the memory in use,
	garbageAllowance = 40 << 20 // and on a server this much more
)

// LimitGarbage trades CPU time for memory. It reports false if the operator has made that choice.
func LimitGarbage() bool {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return false
	}
	debug.SetGCPercent(garbagePercent)
	return true
}

// allowGarbage is LimitGarbage with the allowance. The collector takes only a percentage,
// so that is worked out after each collection. An unused block as ballast would be
// simpler, but the runtime sometimes zeroes it, and it then takes real memory.
func allowGarbage(ctx context.Context) {
	if !LimitGarbage() {
		return
	}
	defer LimitGarbage()
	for {
		collected := nextCollection()
		debug.SetGCPercent(garbagePercent + int(100*garbageAllowance/memoryInUse()))
		select {
		case <-collected:
		case <-ctx.Done():
			return
		}
	}
}

func nextCollection() <-chan struct{} {
	collected := make(chan struct{})
	runtime.AddCleanup(new(*byte), func(c chan struct{}) { close(c) }, collected)
	return collected
}

// memoryInUse is what the collector takes its percentage of.
func memoryInUse() (bytes uint64) {
	const smallestHeap = 4 << 20 // the runtime's, which it scales by the percentage too
	parts := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(parts)
	for _, part := range parts {
		bytes += part.Value.Uint64()
	}
	return max(bytes, smallestHeap)
}
