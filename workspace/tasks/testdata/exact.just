# Everything here can be known, so the bodies equal the output of just --dry-run.
set shell := ["bash", "-euo", "pipefail", "-c"]

MODE := "fast"
level := if MODE == "fast" { "1" } else if MODE != "slow" { "2" } else { "3" }
out := "build" / MODE + '-\raw'
export GREETING := """
    hello
"""
quoted := quote("it's \"so\"")

alias one := first

# The default.
[group('main'), private]
all: (step "a" level) && (step "b")
    @echo all {{ out }} {{{{literal}}

step name count='9' *rest:
    -echo {{name}} {{count}} {{quoted}} \
        continued

    echo {{ uppercase(name) }} {{ ("x" + "y") }}

[windows]
first:
    echo windows

[unix]
@first: (step "c" "1" "2" "3")
    echo {{ replace(out, "/", ":") }} {{ os_family() }}

two: # a comment
	echo two {{level}}
