#!/bin/sh
# Installs what a make target needs and this machine lacks, saying so.
#
# Usage: scripts/setup.sh test|demo|bench|page
set -eu
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin

say() { echo "setup: $*" >&2; }
have() { command -v "$1" >/dev/null; }

missing='' apt_packages='' brew_packages=''

# need PROGRAM DEBIAN_PACKAGES HOMEBREW_PACKAGE
need() {
	have "$1" && return
	missing="$missing $1"
	apt_packages="$apt_packages $2"
	brew_packages="$brew_packages $3"
}

need_node() {
	need node nodejs node
	need npm npm node
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# The package lists are meant to split into words.
# shellcheck disable=SC2086
install_missing() {
	[ -n "$missing" ] || return 0
	if have apt-get && { [ "$(id -u)" -eq 0 ] || have sudo; }; then
		say "installing with apt-get:$apt_packages"
		as_root apt-get update -qq
		as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $apt_packages
	elif have brew; then
		say "installing with brew:$brew_packages"
		brew install $brew_packages
	else
		say "install these programs, then try again:$missing"
		exit 1
	fi
}

# install_packages FOLDER all|some, where "some" leaves out the dev dependencies.
install_packages() (
	cd "$1"
	# A stamp is a copy of the lock file that was installed.
	for stamp in all "$2"; do
		cmp -s package-lock.json "node_modules/.installed-$stamp" && return
	done
	say "installing pinned packages into $1/node_modules"
	if [ "$2" = all ]; then scope=--include=dev; else scope=--omit=dev; fi
	npm ci --no-audit --no-fund "$scope"
	cp package-lock.json "node_modules/.installed-$2"
)

# pi needs a newer Node than some systems have.
install_new_node() {
	[ -x .tools/node/bin/node ] && return
	node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 22019 ? 1 : 0)' && return
	if ! have micromamba; then
		say 'the tests of pi need Node 22.19 or later: install that, or micromamba, and try again'
		exit 1
	fi
	say 'installing Node from conda-forge into .tools/node'
	micromamba create --yes --quiet --prefix "$PWD/.tools/node" --override-channels --channel conda-forge nodejs=26.10.0
}

need tmux tmux tmux
case ${1-} in
test)
	need git git git
	need ssh openssh-client openssh
	need sshd openssh-server openssh
	need chromium chromium chromium
	need fish fish fish
	need zsh zsh zsh
	need perl perl perl
	need rg ripgrep ripgrep
	have fd || need fdfind fd-find fd
	need rsync rsync rsync
	need wget wget wget
	need ps procps procps
	need openssl openssl openssl
	[ "$(uname)" != Linux ] || need busybox busybox busybox
	[ "$(uname)" != Linux ] || need getfacl acl acl
	need cc 'gcc libc6-dev' gcc # For the race detector.
	need_node
	install_missing
	install_packages e2e/agents all
	install_packages pi all
	install_new_node
	;;
demo)
	need_node
	install_missing
	install_packages e2e/agents some
	;;
page)
	need_node
	install_missing
	install_packages page all
	install_packages pi all
	;;
bench)
	need git git git
	need ssh openssh-client openssh
	need sshd openssh-server openssh
	need perl perl perl
	need python3 python3 python3 # For shunt's baselines.
	need openssl openssl openssl
	need rg ripgrep ripgrep
	have fd || need fdfind fd-find fd
	install_missing
	;;
*)
	say 'usage: scripts/setup.sh test|demo|bench|page'
	exit 2
	;;
esac

# Tests build the product where there is no network.
go mod download
