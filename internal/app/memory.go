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

// allowGarbage sets how much may gather, unless the operator has. The allowance comes
// from a block that the collector counts as in use. It is never touched, so it takes no memory.
func allowGarbage(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	ballast := make([]byte, garbageAllowance*100/garbagePercent)
	debug.SetGCPercent(garbagePercent)
	<-ctx.Done()
	runtime.KeepAlive(ballast)
}
