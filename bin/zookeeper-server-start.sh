#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"

if [ "${1-}" = -daemon ]; then
  shift
  prepare tools
  # The first line is a single server's, and the second that of an ensemble's member.
  run_daemon zookeeper 'Using checkIntervalMs\|LOOKING' zookeeper-server-start.sh "$@"
  printf 'ZooKeeper is running.\nLog:  %s\n' "$log"
  exit
fi

[ $# -eq 1 ] && [ -f "$1" ] || fail "Usage: zookeeper-server-start.sh [-daemon] FILE
Name a config file that exists, such as config/zookeeper.properties."
run_java tools "
  -Dzookeeper.admin.enableServer=false
  -Dzookeeper.jmx.log4j.disable=true
  -Dorg.slf4j.simpleLogger.showDateTime=true
  -Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSS
  -Dorg.slf4j.simpleLogger.log.org.apache.zookeeper=info" \
  org.apache.zookeeper.server.quorum.QuorumPeerMain "$(readlink -f "$1")"
