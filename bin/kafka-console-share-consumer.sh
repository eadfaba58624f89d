#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/tool-launcher.sh"
run_client consumer.ConsoleShareConsumer "$@"
