# shellcheck shell=bash
# Starts and stops a server, for the scripts that need one.

start_seconds=60
stop_seconds=30
server=
server_log=

stopped() { ! kill -0 "$server" 2>/dev/null; }
ready() { grep -qs '^ready' "$server_log"; }
settled() { ready || stopped; }

within() {
    local deadline=$((SECONDS + $1))
    until "$2"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.05
    done
}

# Usage: start_server LOG COMMAND...    Leaves the process's id in `server`.
start_server() {
    server_log=$1
    : >"$server_log" # That of an earlier run says "ready".
    "${@:2}" >"$server_log" 2>&1 &
    server=$!
    if ! { within "$start_seconds" settled && ready; }; then
        echo "The server did not become ready." >&2
        return 1
    fi
}

# Fails unless the server ends well.
stop_server() {
    kill "$server" 2>/dev/null || true
    within "$stop_seconds" stopped || kill -KILL "$server"
    wait "$server" || {
        echo "The server ended with status $?." >&2
        return 1
    }
}
