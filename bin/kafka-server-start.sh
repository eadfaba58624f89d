#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"

[ "${1-}" = -daemon ] || run_broker ServerStart "$@"
shift

prepare server
log_dir=${LOG_DIR:-$home/logs}
log=$log_dir/odradek-$(date +%Y%m%d-%H%M%S)-$$.log
{ mkdir -p "$log_dir" && touch "$log"; } 2>/dev/null ||
  fail "Cannot write a log in $log_dir. Point LOG_DIR at a writable folder."
nohup sh "$home/bin/kafka-server-start.sh" "$@" </dev/null >"$log" 2>&1 &
broker=$!

# Returning only once the broker serves lets a script go straight on, or see why it cannot.
until grep -q '^Try: ' "$log"; do
  if ! kill -0 $broker 2>/dev/null; then
    cat "$log" >&2
    wait $broker
    exit
  fi
  sleep 0.1
done
cat "$log"
printf 'Log:  %s\n' "$log"
