name: echolot gate
description: Compares two sets of Android traces, and fails if the app got slower.

inputs:
  before:
    description: Traces of the baseline, as a directory or a glob. At least four.
    required: true
  after:
    description: Traces of the change, likewise.
    required: true
  benchmark:
    description: Which benchmark to take, if the directories hold several.
    default: ""
  root:
    description: The app's checkout, for files and lines.
    default: "."
  metric:
    description: ttfd, ttid, frame_p90 or window. By default, the first that both sides have.
    default: ""
  floor-ms:
    description: A change of this many milliseconds or less passes.
    default: "5"
  floor-pct:
    description: A change of this share or less passes.
    default: "10"
  out:
    description: Where to write the reports and the comparison.
    default: echolot-gate

outputs:
  verdict:
    description: regressed, improved, same or inconclusive.
    value: ${{ steps.gate.outputs.verdict }}

runs:
  using: composite
  steps:
    - shell: bash
      run: command -v echolot || cargo install --locked --path "$GITHUB_ACTION_PATH"
    - id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/gate.sh"
      env:
        BEFORE: ${{ inputs.before }}
        AFTER: ${{ inputs.after }}
        BENCHMARK: ${{ inputs.benchmark }}
        ROOT: ${{ inputs.root }}
        METRIC: ${{ inputs.metric }}
        FLOOR_MS: ${{ inputs.floor-ms }}
        FLOOR_PCT: ${{ inputs.floor-pct }}
        OUT: ${{ inputs.out }}
