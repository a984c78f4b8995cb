package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
)

const (
	progressPace = 200 * time.Millisecond
	// A silent command is reported too, for clients that would time it out.
	silentPace = 10 * time.Second
)

type bashArgs struct {
	On
	Command string  `json:"command"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds; by default there is none"`
	Cwd     string  `json:"cwd,omitempty" jsonschema:"the directory to run it in"`
}

type bashOutcome struct {
	Output         string  `json:"output"`
	Truncated      bool    `json:"truncated"`
	ExitCode       int     `json:"exit_code"`
	WallTime       float64 `json:"wall_time_seconds"`
	FullOutputPath string  `json:"full_output_path,omitempty"`
}

func (s *server) bash(ctx context.Context, c call, args bashArgs) (*result, error) {
	if err := channel.CheckCommand(args.Command); err != nil {
		return nil, err
	}
	c.record("bash", args.Command)
	open, err := channel.Open(ctx, c.target)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	defer open.Close()
	began := time.Now()
	if args.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(min(args.Timeout, 1e9)*float64(time.Second)),
			fmt.Errorf("Command timed out after %v seconds", args.Timeout))
		defer cancel()
	}
	var output transcript
	defer output.close()
	defer c.reportProgress(ctx, &output)()
	status, err := open.Run(ctx, channel.Request{
		Script: channel.Script("exec 2>&1", files.Prelude, `cd "$f" || exit`, channel.Bash),
		Args:   []string{c.anchor(args.Cwd), " " + args.Command}, Stdout: &output,
	})

	text, truncated := output.end()
	switch {
	case errors.Is(err, channel.ErrLost):
		return failed(text, "The connection was lost. The command may have run in part or in full, and was not repeated"), nil
	case errors.Is(err, context.Canceled):
		return failed(text, "Command aborted"), nil
	case err != nil:
		return failed(text, err.Error()), nil
	}
	r := says(cmp.Or(text, "(no output)"))
	if status != 0 {
		r = failed(text, fmt.Sprint("Command exited with code ", status))
	}
	r.StructuredContent = bashOutcome{text, truncated, status, time.Since(began).Round(time.Millisecond).Seconds(), output.path()}
	return r, nil
}

func failed(output, reason string) *result {
	if output != "" {
		reason = output + "\n\n" + reason
	}
	r := says(reason)
	r.IsError = true
	return r
}

// reportProgress sends the end of the output as it grows, if the client wants that.
func (c call) reportProgress(ctx context.Context, output *transcript) (stop func()) {
	token := c.request.Params.GetProgressToken()
	ctx, stop = context.WithCancel(ctx)
	if token == nil {
		return stop
	}
	go func() {
		var last string
		for sent, sentAt := 1.0, time.Now(); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressPace):
			}
			if now := output.latest(); now != last || time.Since(sentAt) > silentPace {
				_ = c.request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: now})
				last, sent, sentAt = now, sent+1, time.Now()
			}
		}
	}()
	return stop
}
