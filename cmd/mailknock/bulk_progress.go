package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/mailknock/mailknock/internal/lists"
)

const (
	drawEvery     = 200 * time.Millisecond
	estimateEvery = time.Second
)

// showProgress draws a bar on a terminal until it is told to stop. A log gets
// only the news of greylisting, which would otherwise look like a hang.
func showProgress(ctx context.Context, run *lists.Run, greylistWait time.Duration) (stop func()) {
	visible := isTerminal(os.Stderr)
	bar := progressbar.NewOptions(max(run.Progress().Total, 1),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(visible),
		progressbar.OptionSetWidth(15), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))

	ctx, cancel := context.WithCancel(ctx)
	var drawing sync.WaitGroup
	drawing.Go(func() {
		var estimated time.Time
		for told := false; ; {
			select {
			case <-ctx.Done():
				_ = bar.Clear()
				return
			case <-time.After(drawEvery):
			}
			progress := run.Progress()
			if progress.Greylisted > 0 && !told {
				_ = bar.Clear()
				fmt.Fprintf(os.Stderr, "Some servers said to try later (greylisting), or stopped answering. They will be asked again in about %s; MAILKNOCK_GREYLIST_WAIT=0 skips that.\n", greylistWait)
				told = true
			}
			if visible && time.Since(estimated) >= estimateEvery {
				bar.Describe(describeProgress(progress.Greylisted, run.Estimate(ctx).TimeLeft))
				estimated = time.Now()
			}
			_ = bar.Set(progress.Done)
		}
	})
	return func() { cancel(); drawing.Wait() }
}

func describeProgress(greylisted int, left time.Duration) string {
	text := "waiting for answers"
	if left >= time.Second {
		text = fmt.Sprintf("%s left", left.Round(time.Second))
	}
	if greylisted > 0 {
		return fmt.Sprintf("%d to ask again, %s", greylisted, text)
	}
	return text
}
