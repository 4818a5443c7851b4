#!/bin/sh
# The sh blocks of docs/tutorial.md at release af17c77. Users have scripts like it, so it is never edited.
set -e

git init --quiet
fde-engine init tips --title "Tip jar" --idea "Split the café's tips fairly by hours worked."

cat > fde/tips/intake/brief.md <<'END'
### G1: Nobody argues about tips
### A1: Everyone agrees that hours are the fair measure
END
fde-engine phase tips interview

fde-engine answer tips success "No complaints for a month."
fde-engine answer tips users "The manager, on Sunday night."
fde-engine answer tips tenancy "It stays on the café's laptop."
fde-engine answer tips data "Hours for each person, and the total in the jar."
fde-engine answer tips value "The shares add up to the penny."
fde-engine answer tips deployment "Not sure which laptop yet." --park
fde-engine answer tips A1 "We voted on it in May." --validates A1
fde-engine phase tips architecture

cat > fde/tips/architecture.md <<'END'
### N1: Split a sum by hours, to the penny
- Serves: G1
- Primitive: none

### X1: Nothing needs storing
- Affects: N1
- Workaround: a script that takes the figures as arguments

## Tenancy
No data is kept.
END
fde-engine approve tips architecture --by "The manager"
fde-engine phase tips plan

cat > fde/tips/plan.md <<'END'
### V1: Last week's real figures can be split
- Kind: real-data
- Tests: N1
- Run: `python3 tips.py 10000 10 10 10`

### V2: It runs with nothing installed
- Kind: deployment
- Tests: N1
- Run: `python3 -I -S tips.py 100 1`

### M1: No penny goes missing
- Delivers: N1
- Accept: `test "$(python3 tips.py 100 1 1 1)" = "34 33 33"`
END
fde-engine approve tips plan --by "The manager"
fde-engine phase tips prototype

cat > tips.py <<'END'
import sys
pence, *hours = map(int, sys.argv[1:])
print(*(pence * h // sum(hours) for h in hours))
END
git add tips.py && git commit --quiet -m "Split by hours"
fde-engine verify tips
fde-engine approve tips verification --by "The manager"
fde-engine phase tips build

fde-engine verify tips || echo "M1 fails, as it should"

cat > tips.py <<'END'
import sys
pence, *hours = map(int, sys.argv[1:])
shares = [pence * h // sum(hours) for h in hours]
print(*(share + (n < pence - sum(shares)) for n, share in enumerate(shares)))
END
git commit --quiet -am "Hand out the odd pennies"
fde-engine verify tips
fde-engine phase tips retro

echo "### L1: Ask who gets the remainder" > fde/tips/retro.md
fde-engine run tips
fde-engine log tips
