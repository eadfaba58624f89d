#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"

[ $# -eq 0 ] || fail "Usage: kafka-server-stop.sh
Stops every broker that was started from $home/bin, and waits for them to end."

brokers() {
  ps -A -ww -o pid= -o args= | while read -r pid command; do
    case $command in
      *" -cp $home/server/target/odradek-server.jar dev.odradek.server.cli."*) echo "$pid" ;;
    esac
  done
}

pids=$(brokers)
[ -n "$pids" ] || fail "No broker that was started from $home/bin is running."
# shellcheck disable=SC2086 # There may be several.
kill -s "${SIGNAL:-TERM}" $pids || exit
tenths=0
while [ -n "$(brokers)" ]; do
  [ $((tenths += 1)) -le 1200 ] || fail "A broker is still stopping after two minutes. See its log."
  sleep 0.1
done
