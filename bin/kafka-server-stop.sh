#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"

[ $# -eq 0 ] || fail "Usage: kafka-server-stop.sh
Stops every broker that was started from $home/bin, and waits for them to end."
stop_all broker server dev.odradek.server.cli.
