#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"

[ $# -ge 1 ] || fail "Usage: zookeeper-shell.sh HOST:PORT[/CHROOT] [COMMAND]"
run_java tools "" org.apache.zookeeper.ZooKeeperMain -server "$@"
