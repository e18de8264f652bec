interface:
  display_name: "echolot reflect"
  short_description: "Review how a session used echolot"
  default_prompt: "Review how the last session used echolot."
policy:
  products: ["CODEX"]
  allow_implicit_invocation: false
