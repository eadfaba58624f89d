#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"

[ "${1-}" = -daemon ] || run_broker ServerStart "$@"
shift
prepare server
run_daemon odradek '^Try: ' kafka-server-start.sh "$@"
cat "$log"
printf 'Log:  %s\n' "$log"
