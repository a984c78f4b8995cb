package commands

import (
	"slices"
	"strings"
)

// flag takes an option out of args, and reports whether it was there.
func flag(args *[]string, name string) bool {
	i := slices.Index(*args, name)
	if i >= 0 {
		*args = slices.Concat((*args)[:i], (*args)[i+1:])
	}
	return i >= 0
}

// option takes an option and its value out of args. One without a value stays.
func option(args *[]string, name, fallback string) string {
	for i, arg := range *args {
		if value, joined := strings.CutPrefix(arg, name+"="); joined {
			flag(args, arg)
			return value
		}
		if arg == name && i+1 < len(*args) {
			value := (*args)[i+1]
			*args = slices.Concat((*args)[:i], (*args)[i+2:])
			return value
		}
	}
	return fallback
}
