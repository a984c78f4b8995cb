package lanes

import "strings"

var numberedRow = Pattern(`^\s*(?:[›❯>] )?\d+\. `)

// Option returns the label of a menu row, without its pointer and number.
func Option(row string) (label string, selected bool) {
	label = strings.TrimSpace(row)
	for _, pointer := range []string{"› ", "❯ ", "> "} {
		if rest, found := strings.CutPrefix(label, pointer); found {
			label, selected = rest, true
		}
	}
	if prefix := numberedRow().FindString(label); prefix != "" {
		label = label[len(prefix):]
	}
	return label, selected
}

// Pointed returns the index of the selected row of a numbered menu, or -1.
func (r Rows) Pointed() int {
	return r.Last(func(row string) bool {
		_, selected := Option(row)
		return selected && numberedRow().MatchString(row)
	})
}

// Offers returns the index of the last row whose label starts with one of the
// prefixes, or -1.
func (r Rows) Offers(prefixes ...string) int {
	return r.Last(func(row string) bool {
		label, _ := Option(row)
		for _, prefix := range prefixes {
			if strings.HasPrefix(label, prefix) {
				return true
			}
		}
		return false
	})
}

// Consent recognises a start-up dialog by the row that accepts it. Agents may
// preselect the row that exits, so the way to yes depends on the pointer.
func (r Rows) Consent(kind DialogKind, yesLabels ...string) *Dialog {
	const reach = 3 // how far from that row the pointer can be
	yes := r.Offers(yesLabels...)
	if yes < 0 {
		return nil
	}
	pointer := r.Last(func(row string) bool { _, selected := Option(row); return selected })
	dialog := &Dialog{Kind: kind}
	switch {
	case pointer < 0 || pointer < yes-reach || pointer > yes+reach:
		return nil
	case pointer < yes:
		dialog.TowardYes = "Down"
	case pointer > yes:
		dialog.TowardYes = "Up"
	default:
		dialog.TowardYes = "Enter"
	}
	return dialog
}
