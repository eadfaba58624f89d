#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/tool-launcher.sh"
run_tool consumer.group.ShareGroupCommand "$@"
