package app

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
)

// Go lets garbage double the heap. On a small server that is every few dozen MCP
// calls, and on one that holds a long list it is hundreds of megabytes.
const (
	garbagePercent   = 40       // of the heap in use,
	garbageAllowance = 40 << 20 // and this much more
)

// LimitGarbage trades CPU time for memory. It reports false if the operator has made that choice.
func LimitGarbage() bool {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return false
	}
	debug.SetGCPercent(garbagePercent)
	return true
}

// allowGarbage is LimitGarbage with the allowance, which comes from a block that the
// collector counts as in use. It is never touched, so it takes no memory.
func allowGarbage(ctx context.Context) {
	if !LimitGarbage() {
		return
	}
	ballast := make([]byte, garbageAllowance*100/garbagePercent)
	<-ctx.Done()
	runtime.KeepAlive(ballast)
}
