#!/usr/bin/env bash
# Checks that the real Claude Code and Codex accept what echolot writes. Needs Linux, npm and git.
# The clients run with a cleared environment, a temporary HOME and no network but loopback.
#
# Usage: .ci/clients.sh PATH/TO/echolot
set -euo pipefail

readonly CLAUDE_CODE=2.1.358 CODEX=0.177.3

install_clients() {
    local dir=$1
    [[ -e $dir/installed ]] && return
    mkdir -p "$dir"
    npm install --prefix "$dir" --no-audit --no-fund --loglevel error \
        "@anthropic-ai/claude-code@$CLAUDE_CODE" "@openai/codex@$CODEX"
    touch "$dir/installed"
}

# says PATTERN COMMAND...: the command succeeds and its output matches.
says() {
    local pattern=$1 output
    shift
    if output=$("$@" 2>&1) && grep -Eq -- "$pattern" <<<"$output"; then
        echo "ok    $*"
    else
        printf 'FAILS %s\nexpected success and /%s/ in:\n%s\n' "$*" "$pattern" "$output" >&2
        exit 1
    fi
}

check_claude() {
    local repo=$1 dir
    for dir in "$repo" "$repo/plugins/echolot" .claude; do
        says 'passed' claude plugin validate --strict "$dir"
    done
    says '[Aa]dded' claude plugin marketplace add "$repo"
    says '[Ii]nstalled' claude plugin install echolot@echolot
    says 'echolot-hunt.*echolot-reflect.*echolot-setup' claude plugin details echolot
}

check_codex() {
    local repo=$1 policy=(codex execpolicy check --rules .codex/rules/echolot.rules)
    says '[Aa]dded' codex plugin marketplace add "$repo"
    says '[Aa]dded' codex plugin add echolot@echolot
    says 'echolot@echolot +installed' codex plugin list
    says '"decision": ?"allow"' "${policy[@]}" echolot doctor
    says '"matchedRules": ?\[\]' "${policy[@]}" adb shell
}

check_codex_sandbox() {
    local sandbox=(codex sandbox -P :workspace --)
    says 'self-check: [1-9][0-9]* passed, 0 failed' "${sandbox[@]}" echolot doctor
    echolot demo --out demo >/dev/null 2>&1
    says '[Cc]auses' "${sandbox[@]}" echolot analyze demo/slow
    # The sandbox keeps .codex/ read-only, so init must fail and name the command to run outside.
    rm .codex/rules/echolot.rules
    says 'echolot init --for claude,agents,.*codex. outside' \
        bash -c '"$@"; test $? = 1' - "${sandbox[@]}" echolot init --no-doctor
}

if [[ ${1-} == --isolated ]]; then
    git init --quiet .
    echolot init --no-doctor --for all >/dev/null
    check_claude "$2"
    check_codex "$2"
    check_codex_sandbox
    exit
fi

binary=$(realpath "${1:?usage: .ci/clients.sh PATH/TO/echolot}")
repo=$(realpath "$(dirname "$0")/..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/echolot-ci
clients=$cache/clients-$CLAUDE_CODE-$CODEX
install_clients "$clients"

# Codex will not put its helper programs in a HOME under the temporary directory.
scratch=$(mktemp -d "$cache/run.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch"/{bin,home,project,marketplace}
cp -R "$repo/.claude-plugin" "$repo/plugins" "$scratch/marketplace"
ln -s "$binary" "$scratch/bin/echolot"
ln -s "$(command -v node)" "$scratch/bin/node"

isolate=(unshare --net)
[[ $EUID == 0 ]] || isolate+=(--map-current-user)
cd "$scratch/project"
env -i HOME="$scratch/home" PATH="$scratch/bin:$clients/node_modules/.bin:/usr/bin:/bin" \
    LANG=C.UTF-8 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
    timeout 300 "${isolate[@]}" bash "$repo/.ci/clients.sh" --isolated "$scratch/marketplace" </dev/null
