#!/usr/bin/env bash
# The body of action.yml, which sets the variables.
set -euo pipefail

analyze() {
    echolot analyze "$1" --root "$ROOT" --out "$OUT/$2" ${BENCHMARK:+--benchmark "$BENCHMARK"} >/dev/null
}
analyze "$BEFORE" before
analyze "$AFTER" after

status=0
echolot compare "$OUT/before" "$OUT/after" --out "$OUT" --fail-on-regression ${METRIC:+--metric "$METRIC"} \
    --floor-ms "$FLOOR_MS" --floor-pct "$FLOOR_PCT" | tee -a "$GITHUB_STEP_SUMMARY" || status=$?

verdict=$(sed -n 's/^  "verdict": "\(.*\)",$/\1/p' "$OUT/comparison.json")
echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
if [[ $verdict == inconclusive ]]; then
    echo "::warning::The change cannot be told from noise; the summary says how many runs it would take."
fi
exit "$status"
