#!/bin/sh
# Writes the shell completions that the packages carry.
#
# Usage: scripts/completions.sh FOLDER
set -eu
mkdir -p "$1"
for shell in bash zsh fish; do
	go run ./cmd/shed-ext-rc completion "$shell" >"$1/shed-ext-rc.$shell"
done
