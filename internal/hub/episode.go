package hub

import (
	"fmt"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// episodes turns the approval dialogs seen on a pane into feed rows. They only
// inform: the hub can neither answer one nor tell how it was answered.
type episodes struct {
	count int
	open  *lanes.Dialog
}

// follow returns the rows that lead from the open episode to the look.
func (e *episodes) follow(l *look, now time.Time) (rows []wire.Message) {
	dialog := l.asking
	if dialog != nil && dialog.Kind != lanes.Approval {
		dialog = nil
	}
	if sameAsk(dialog, e.open) {
		return nil
	}
	// A dialog that died with its agent was never answered.
	if e.open != nil && !l.state.Blocking() {
		rows = append(rows, e.row(wire.Resolved, now))
	}
	if e.open = dialog; dialog != nil {
		e.count++
		rows = append(rows, e.row(wire.Pending, now))
	}
	return rows
}

func (e *episodes) approval(status string) wire.Approval {
	return wire.Approval{ID: fmt.Sprintf("pane-%d", e.count), Status: status}
}

func (e *episodes) row(status string, now time.Time) wire.Message {
	return wire.Message{
		TS: wire.Stamp(now), Role: wire.RoleTool, Type: wire.TypeApproval,
		Text: text.Field(e.open.Summary), Approval: new(e.approval(status)),
	}
}

// pending returns the open episode, if there is one.
func (e *episodes) pending() []wire.Approval {
	if e.open == nil {
		return nil
	}
	return []wire.Approval{e.approval(wire.Pending)}
}
