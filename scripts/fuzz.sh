#!/bin/sh
# Runs every fuzz test in turn, as go test takes only one at a time.
#
# Usage: scripts/fuzz.sh TIME_FOR_EACH
set -eu
cd "$(dirname "$0")/.."
failed=0
for package in $(go list ./internal/...); do
	for name in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
		echo "$package $name"
		go test -run '^$' -fuzz "^$name\$" -fuzztime "$1" -fuzzminimizetime 2s "$package" || failed=1
	done
done
exit $failed
