package model

import (
	"context"
	"strconv"
	"strings"
)

// Reasoning is the thought that precedes every tool call.
const Reasoning = "This needs a tool."

// A reply streams one model response in an agent's protocol.
type reply interface {
	reason(thought string)
	// write adds to the response's one text block, opening it if need be.
	write(text string)
	// call invokes the agent's own tool for the step.
	call(s step)
	finish()
}

// perform plays a step. Steps that block do so until released is closed.
func perform(ctx context.Context, s step, out reply, released <-chan struct{}) {
	if s.verb == verbHold {
		out.write("holding\n\n") // Agents draw whole paragraphs only.
	}
	if s.blocks() {
		select {
		case <-released:
		case <-ctx.Done():
			return
		}
	}
	switch {
	case s.verb == verbSpawn:
		out.reason(Reasoning)
		out.call(s)
	case s.usesTool():
		out.reason(Reasoning)
		for arg := range strings.SplitSeq(s.arg, " ~~ ") {
			out.call(step{verb: s.verb, arg: arg})
		}
	case s.blocks():
		out.write("released")
	case s.verb == verbBig:
		size, _ := strconv.Atoi(s.arg) // The grammar admits only digits.
		out.write(filler(size))
	default:
		out.write(s.arg)
	}
	out.finish()
}

// filler returns size bytes in short lines, with no space at the end for an
// agent to trim.
func filler(size int) string {
	if size == 0 {
		return ""
	}
	const line = "All work and no play makes for a very long reply.\n"
	return strings.Repeat(line, size/len(line)+1)[:size-1] + "."
}
