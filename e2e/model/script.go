package model

import (
	"encoding/json"
	"regexp"
	"strings"
)

// A verb is a keyword of the script language.
type verb string

const (
	verbSay      verb = "SAY"
	verbBig      verb = "BIG"
	verbRun      verb = "RUN"
	verbAsk      verb = "ASK"
	verbPatch    verb = "PATCH"
	verbQuestion verb = "QUESTION"
	verbCall     verb = "CALL"
	verbSpawn    verb = "SPAWN"
	verbHold     verb = "HOLD"
	verbStall    verb = "STALL"
	verbFail     verb = "FAIL"
)

// A step is what a prompt tells the model to do.
type step struct {
	verb verb
	arg  string
	// late holds a tool call back until the server is released.
	late bool
}

var keyword = regexp.MustCompile(
	`\b(?:(?:SAY|SPAWN|CALL):(?s:.*)|(?:LATE:)?(?:RUN|ASK|PATCH):.*|BIG:\d{1,9}|(?:QUESTION|HOLD|STALL|FAIL)\b)`)

func parseScript(prompt string) step {
	match := keyword.FindString(prompt)
	if match == "" {
		return say("ok")
	}
	match, late := strings.CutPrefix(match, "LATE:")
	name, arg, _ := strings.Cut(match, ":")
	return step{verb(name), strings.TrimSpace(arg), late}
}

func say(text string) step { return step{verb: verbSay, arg: text} }

func (s step) usesTool() bool {
	switch s.verb {
	case verbRun, verbAsk, verbPatch, verbQuestion, verbSpawn, verbCall:
		return true
	default:
		return false
	}
}

// named is the tool and the arguments of a CALL.
func (s step) named() (name string, arguments object) {
	name, encoded, _ := strings.Cut(s.arg, " ")
	_ = json.Unmarshal([]byte(encoded), &arguments) // the agent reports what is missing
	return name, arguments
}

func (s step) blocks() bool { return s.late || s.verb == verbHold || s.verb == verbStall }
