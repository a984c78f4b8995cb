// Package model is a scripted stand-in for the language model behind codex,
// claude and opencode. With it the real agents run with no account, key or
// network.
//
// The prompt is the script. The first keyword in the newest user message
// decides the answer, whichever agent sent it:
//
//	SAY:<text>      reply with the rest of the message
//	BIG:<n>         reply with n bytes
//	RUN:<command>   reason, run the rest of the line in a shell, reply "done"
//	ASK:<command>   the same, in a form that the agent wants approval for
//	PATCH:<path>    create that file with the agent's editing tool, reply "done"
//	QUESTION        ask "Which colour?" (Red or Blue), reply "done"
//	SPAWN:<script>  give the rest of the message to a sub-agent, reply "done"
//	CALL:<tool> {}  call any tool with that JSON, reply "done"
//	HOLD            stream "holding", block until [Server.Release], add "released"
//	STALL           block until [Server.Release] with no output, reply "released"
//	FAIL            answer HTTP 400
//
// Any other prompt gets the reply "ok". "LATE:" before RUN, ASK or PATCH makes it
// wait for [Server.Release], and " ~~ " parts calls that are made together.
//
// The agents' own rules still apply. Codex asks questions only in Plan mode
// and wants approval for a patch only outside its workspace; SPAWN does not
// work in its code mode. Claude in manual mode wants approval for any RUN that
// writes. Claude and opencode decide by a command's text, so for them ASK runs
// "sh -c '<command>'".
package model
