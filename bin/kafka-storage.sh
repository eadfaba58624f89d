#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"
run_broker StorageTool "$@"
