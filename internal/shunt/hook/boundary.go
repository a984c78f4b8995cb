package hook

import "fmt"

// agentReplyBudget stays under the size at which claude may cut a reply short.
const agentReplyBudget = 9000

// warnOfLocalDisk speaks once per host, or it would become wallpaper.
func (c *call) warnOfLocalDisk(s state) reply {
	switch alias := s.routing(); alias {
	case local, s.read(warnedFile): // an unknown routing is told of by the next command
		return reply{}
	default:
		s.mark(warnedFile, alias)
		return reply{Context: fmt.Sprintf("[shunt] bash is routed to %s, but %s and the other file and search tools use the LOCAL disk. "+
			"For a remote file use `shunt read` or `shunt edit @%[1]s`; for a remote search, bash or `shunt run @%[1]s`.", alias, c.Tool)}
	}
}

// tellAgent warns the parent and, in its prompt, the child. It gives no decision:
// a note is not a pass.
func (c *call) tellAgent(s state) reply {
	alias := s.routing()
	switch alias {
	case local:
		return reply{}
	case unknown: // the child learns of it from its first command
		return reply{Context: "[shunt] this agent's bash will be refused: " + s.whyUnknown()}
	}
	warning := reply{Context: "[shunt] this agent inherits the routing: its bash runs on " + alias + ", while its file tools use the LOCAL disk."}
	prompt, ok := c.text("prompt")
	if !ok {
		return warning
	}
	told := warning
	told.Input = c.with("prompt", prompt+"\n\n[shunt] A hook routes your bash commands to another machine, "+alias+
		". Your file and search tools still use the LOCAL disk, so the two see different files. "+
		"The command @local brings bash back, but it is one setting shared with your parent and every agent beside you, and moves them all.")
	if len(encode(told)) > agentReplyBudget {
		return warning
	}
	return told
}
