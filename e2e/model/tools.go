package model

import "al.essio.dev/pkg/shellescape"

// The tool arguments that are the same for every agent.
const (
	patchedLine  = "hello"
	questionText = "Which colour?"
	// askPrefix starts a command that claude and opencode want approval for.
	askPrefix = "sh -c "
)

func question() object {
	return object{
		"header":   "Colour",
		"question": questionText,
		"options": []object{
			{"label": "Red", "description": "Like a tomato."},
			{"label": "Blue", "description": "Like the sky."},
		},
	}
}

// shellArguments are those of claude's and opencode's shell tools.
func shellArguments(s step) object {
	command := s.arg
	if s.verb == verbAsk {
		command = askPrefix + shellescape.Quote(command)
	}
	return object{"command": command, "description": "Run the scripted command"}
}
